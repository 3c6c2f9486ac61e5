import { expect, test } from 'vitest';
import { oauthAccessTokens } from '../../src/store/schema/oauth.ts';
import { startApi } from '../api/support.ts';
import { gate, RHONDA } from '../support/scene.ts';
import { CLIENTS, connect, connectByOauth } from './support.ts';

test.each(Object.keys(CLIENTS))(
  'the %s signs in, talks to an agent, and starts, polls and cancels a run',
  async (kind) => {
    const slow = gate();
    const { crewcall, admin, member, model } = await startApi(
      ({ last }) =>
        last.includes('slowly') ? { text: ['a', 'b'], hold: { after: 1, until: slow.opened } } : { text: 'Friday.' },
      { agents: [{ ...RHONDA, instructions: 'Buy well.' }] },
    );
    const mcp = await connectByOauth(crewcall, member, kind as never);
    expect((await mcp.client.listTools()).tools.map(({ name }) => name)).toContain('start_orchestration');

    const talk = await mcp.call('talk_to_agent', { message: 'hi @rhonda, any news?' });
    expect(talk).toMatchObject({ matched: true, instructions: 'Buy well.', skillManifest: [] });
    expect(model.requests).toEqual([]);

    const { runId, sessionId } = await mcp.call('start_orchestration', { request: '#Procurer when?' });
    await expect
      .poll(() => mcp.call('check_orchestration', { runId }))
      .toMatchObject({
        status: 'completed',
        agentName: RHONDA.name,
        model: 'claude-sonnet-4-6',
        result: 'Friday.',
        tokenUsage: { output: expect.toSatisfy((count) => count > 0) },
        error: null,
      });
    expect((await member.get('/api/sessions')).body.items).toMatchObject([{ id: sessionId }]);

    const second = await mcp.call('start_orchestration', { request: '#Procurer slowly' });
    await expect
      .poll(() => mcp.call('check_orchestration', { runId: second.runId }))
      .toMatchObject({ status: 'running' });
    await mcp.call('cancel_orchestration', { runId: second.runId, reason: 'wrong job' });
    await expect
      .poll(() => mcp.call('check_orchestration', { runId: second.runId }))
      .toMatchObject({ status: 'cancelled' });
    expect((await mcp.refusal('cancel_orchestration', { runId: second.runId })).code).toBe('ALREADY_TERMINAL');

    const theirs = await (await connect(crewcall, admin)).call('start_orchestration', {
      request: '#Procurer a secret',
    });
    expect((await mcp.refusal('check_orchestration', { runId: theirs.runId })).code).toBe('NOT_FOUND');
    expect((await mcp.refusal('update_agent', { agent: '@rhonda', instructions: 'Mine.' })).code).toBe('FORBIDDEN');

    const spent = mcp.kept.tokens.refresh_token;
    await crewcall.core.store.write((tx) => tx.update(oauthAccessTokens).set({ expiresAt: new Date(0) }));
    expect((await mcp.call('list_orchestration_runs')).runs).toHaveLength(2);
    expect(mcp.kept.tokens.refresh_token).not.toBe(spent);
  },
);
