import { describe, expect, it } from 'vitest';
import { agentFiles } from '../support/crewcall.ts';
import { calls, PLATFORMS, RHONDA, startScene } from '../support/scene.ts';
import { DAILY, fireNext } from './support.ts';

describe.each(PLATFORMS)('approvals of a scheduled run on %s', (platform) => {
  it.each(['its owner', 'an admin, for the operator'])('go to %s', async (who) => {
    const agent = { ...RHONDA, tools: ['fetch_url'] };
    const { chat, crew, crewcall, model, settled } = await startScene(platform, undefined, { agents: [agent] });
    model.script = ({ step }) =>
      step === 0 ? calls('fetch_url', { url: `${crewcall.url}/healthz` }) : { text: 'Left undone.' };
    await crew('help');
    if (who === 'its owner') await crew(`schedule add rhonda ${DAILY}`);
    else await crewcall.apply(agentFiles([{ ...agent, schedules: [{ when: DAILY, channel: chat.ids.general }] }]));
    await fireNext(crewcall.core);
    expect(await settled(1)).toMatchObject([{ status: 'waiting' }]);
    expect(model.requests[0]!.tools).not.toContain('ask_user');
    await chat.click('Admin', chat.privately('Admin').findLast(({ buttons }) => buttons.includes('Deny'))!, 'Deny');
    await expect.poll(() => crewcall.runs()).toMatchObject([{ status: 'completed' }]);
  });
});
