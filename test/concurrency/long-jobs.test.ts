import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { letOthersWork, urgently } from '../../src/core/util/wait.ts';

it('turns the event loop between the slices of two long jobs', async () => {
  const turnsSeen = new Set<number>();
  let turns = 0;
  let counting = setImmediate(function count() {
    turns++;
    counting = setImmediate(count);
  });
  async function job() {
    for (let slice = 0; slice < 10; slice++) {
      await letOthersWork();
      turnsSeen.add(turns);
      for (const endsAt = performance.now() + 5; performance.now() < endsAt; );
    }
  }
  await Promise.all([job(), job()]);
  clearImmediate(counting);
  expect(turnsSeen.size).toBeGreaterThanOrEqual(10);
});

it('rests a long job while a request is acknowledged, but not for ever', async () => {
  const order: string[] = [];
  const request = urgently(async () => {
    // Like a few queries, one after the other.
    for (let query = 0; query < 3; query++) await sleep(2);
    order.push('request');
  });
  await letOthersWork().then(() => order.push('slice'));
  await request;
  await urgently(() => letOthersWork().then(() => order.push('its own slice')));
  expect(order).toEqual(['request', 'slice', 'its own slice']);
});
