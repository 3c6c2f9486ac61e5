/** A command, and a whole run on an instant model, by each way in. The CLI's times include starting Node. */
import assert from 'node:assert/strict';
import { openOffice } from '../support/office.ts';
import type { Suite, Table } from '../support/suite.ts';

const request = '/estimate a kitchen';

export default (async () => {
  const table: Table = {};
  for (const steps of [3, 30]) {
    const { time, crew, say, cli, api, mcp, close } = await openOffice(({ step }) =>
      step < steps - 1
        ? { calls: [{ name: 'calculate', input: { expression: `${step} * 85.10` } }] }
        : { text: 'Done.' },
    );
    if (steps === 3) {
      table['agents: chat'] = await time(11, () => crew('agents', 'Estimator'));
      table['agents: CLI'] = await time(3, () => cli('agents'));
      table['agents: API'] = await time(11, () => api('agents'));
      table['agents: MCP'] = await time(11, () => mcp('find_agents'));
    }
    table[`${steps} steps: chat`] = await time(5, () => say(request, 'Done.'));
    table[`${steps} steps: CLI`] = await time(3, async () => assert.match(await cli('run', request), /Done/));
    table[`${steps} steps: API`] = await time(5, async () => {
      assert.equal((await api('runs', { request, waitSeconds: 45 })).result, 'Done.');
    });
    table[`${steps} steps: MCP`] = await time(5, async () => {
      const { runId } = await mcp('start_orchestration', { request });
      assert.equal((await mcp('check_orchestration', { runId, waitSeconds: 45 })).result, 'Done.');
    });
    await close();
  }
  return table;
}) satisfies Suite;
