import { describe, expect, it } from 'vitest';
import { createDemoModels } from '../../src/providers/demo.ts';
import { ask, user } from './setup.ts';

const model = await createDemoModels().resolve({ keys: {}, prices: {} }, 'demo');

describe('the demo model', () => {
  it('says that it is scripted, and what to try', async () => {
    expect((await ask(model)).entry.text).toMatch(/Scripted[^]*\/estimate[^]*ANTHROPIC_API_KEY/);
  });

  it.each([
    ['how much is a new kitchen?', 'Estimator'],
    ['write a poem', 'Crewcall'],
  ])('routes "%s" to %s', async (text, agent) => {
    const system = '- Crewcall: Anything.\n- Estimator: Cost estimates.';
    const { entry } = await ask(model, { system, entries: [user(text)], outputSchema: { properties: { agent: {} } } });
    expect(JSON.parse(entry.text)).toEqual({ agent });
  });

  it("builds its estimate from the tools' results", async () => {
    const request = {
      system: 'You are Estimator.',
      tools: [{ name: 'update_plan' }, { name: 'calculate' }],
      entries: [user('shed')],
    };
    let { entry } = await ask(model, request);
    while (entry.stop === 'tool_calls') {
      request.entries.push(entry, {
        role: 'tool',
        results: entry.toolCalls.map(({ id }) => ({ callId: id, text: '1234.5' })),
      });
      ({ entry } = await ask(model, request));
    }
    expect(entry.text).toMatch(/Scripted[^]*Total: \$1,234.50[^]*ignores the details/);
  });
});
