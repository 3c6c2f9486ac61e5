/** A command, and a whole run on an instant model, by each way in. The CLI's times include starting Node. */
import assert from 'node:assert/strict';
import { openOffice } from '../support/office.ts';
import type { Suite, Table } from '../support/suite.ts';

const request = '/estimate a kitchen';

export default (async () => {
  const table: Table = {};
  for (const steps of [3, 30]) {
    const office = await openOffice(({ step }) =>
      step < steps - 1
        ? { calls: [{ name: 'calculate', input: { expression: `${step} * 85.10` } }] }
        : { text: 'Done.' },
    );
    if (steps === 3) {
      table['agents: chat'] = await office.time(11, () => office.crew('agents', 'Estimator'));
      table['agents: CLI'] = await office.time(3, () => office.cli('agents'));
      table['agents: API'] = await office.time(11, () => office.api('agents'));
      table['agents: MCP'] = await office.time(11, () => office.mcp('find_agents'));
    }
    table[`${steps} steps: chat`] = await office.time(5, () => office.say(request, 'Done.'));
    table[`${steps} steps: CLI`] = await office.time(3, async () =>
      assert.match(await office.cli('run', request), /Done/),
    );
    table[`${steps} steps: API`] = await office.time(5, async () => {
      assert.equal((await office.api('runs', { request, waitSeconds: 45 })).result, 'Done.');
    });
    table[`${steps} steps: MCP`] = await office.time(5, async () => {
      const { runId } = await office.mcp('start_orchestration', { request });
      assert.equal((await office.mcp('check_orchestration', { runId, waitSeconds: 45 })).result, 'Done.');
    });
    await office.close();
  }
  return table;
}) satisfies Suite;
