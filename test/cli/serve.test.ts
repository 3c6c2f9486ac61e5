import { describe, expect, it } from 'vitest';
import { closing, scratchFolder } from '../support/crewcall.ts';
import { serveLoopback } from '../support/loopback.ts';
import { runCli, spawnServer } from '../support/process.ts';

describe('crewcall serve', () => {
  it.each(['SIGTERM', 'SIGINT'] as const)('stops cleanly on %s', async (signal) => {
    const server = await spawnServer({});
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    expect(await server.kill(signal)).toMatchObject({ code: 0, stdout: '' });
  });

  it('reads .env as Windows saves it, and lets the environment win', async () => {
    const cwd = scratchFolder({ '.env': '\uFEFFPORT=eighty\r\nLOG_LEVEL=loud\r\n' });
    const { code, stderr } = await runCli(['serve'], { cwd, env: { LOG_LEVEL: 'info' } });
    expect(code).toBe(1);
    expect(stderr).toBe('PORT must be a number from 0 to 65535. Correct it in the environment or in .env.\n');
  });

  it('names a port that is taken, without a stack trace', async () => {
    const { port } = await closing(serveLoopback(() => {}));
    const { code, stderr } = await runCli(['serve'], { env: { PORT: String(port) } });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^Cannot listen on .* Set PORT or HOST to a free address\.\n$/);
  });
});
