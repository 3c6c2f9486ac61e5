import { expect, it } from 'vitest';
import { leanFetch } from '../../src/http-client/lean-fetch.ts';
import { readEvents } from '../../src/http-client/server-events.ts';
import { closing } from '../support/crewcall.ts';
import { serveLoopback } from '../support/loopback.ts';

const CROWD = 30;
const WORDS = Array.from({ length: 40 }, (_, index) => `m² ${index}`);

/** Opens a crowd of streams that send a word every few milliseconds, and then end as `finish` does. */
async function startCrowd(finish, begin = (_response) => {}) {
  const server = await closing(
    serveLoopback(async (request, response) => {
      if (request.url === '/plain') return response.end('plain');
      begin(response);
      for (const word of WORDS) {
        await new Promise((resolve) => response.write(`data: ${word}\n\n`, () => setTimeout(resolve, 5)));
      }
      finish(response);
    }),
  );
  const read = async (onData = (_data: string) => {}, signal?: AbortSignal) => {
    const seen: string[] = [];
    const take = (data: string) => {
      seen.push(data);
      onData(data);
    };
    const ending = await readEvents(await leanFetch(server.url, { signal }), take, () => true).catch((error) => error);
    return { seen, ending };
  };
  const readAll = (...how: Parameters<typeof read>) => Promise.all(Array.from({ length: CROWD }, () => read(...how)));
  return { url: server.url, read, readAll };
}

it('loses no event in a crowd, and leaves the connections fit for other requests', async () => {
  const { url, readAll } = await startCrowd((response) => response.end());
  expect(await readAll()).toEqual(Array(CROWD).fill({ seen: WORDS, ending: undefined }));
  const plain = await Promise.all(Array.from({ length: CROWD }, async () => (await leanFetch(`${url}/plain`)).text()));
  expect(plain).toEqual(Array(CROWD).fill('plain'));
});

it.each([
  ['says that it will', (response) => response.setHeader('connection', 'close')],
  ['marks the end in no other way', (response) => response.removeHeader('transfer-encoding')],
  ['had offered to keep it', () => {}],
])('loses no event when a server closes the connection at once, and %s', async (_, begin) => {
  const { readAll } = await startCrowd((response) => {
    const { socket } = response;
    response.end(() => socket.end());
  }, begin);
  expect(await readAll()).toEqual(Array(CROWD).fill({ seen: WORDS, ending: undefined }));
});

it('notices a connection that breaks while its stream rests', async () => {
  const { readAll } = await startCrowd((response) => response.destroy());
  for (const { ending } of await readAll()) expect(ending).toMatchObject({ wasSent: true });
});

it('ends a resting stream that is aborted, or whose event is refused', async () => {
  const { read, readAll } = await startCrowd(() => {});
  const stop = new AbortController();
  const crowd = Promise.all(Array.from({ length: CROWD }, () => read(undefined, AbortSignal.any([stop.signal]))));
  const refusing = await readAll((data) => {
    if (data === WORDS[20]) throw new Error('refused');
  });
  for (const { seen, ending } of refusing) expect([seen.length, ending.message]).toEqual([21, 'refused']);
  stop.abort('stopped');
  for (const { ending } of await crowd) expect(ending).toBe('stopped');
});
