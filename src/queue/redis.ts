import { once } from 'node:events';
import { Redis } from 'ioredis';
import type { Core } from '../core/core.ts';
import type { Queue } from '../core/ports/queue.ts';
import { createBullQueue } from './bullmq.ts';
import { relaySignals } from './relay.ts';

const TIMEOUT_MS = 2000;
const RECONNECT_MS = 500;

/** Commands fail at once while Redis is away: all they carry is hints, which go stale. */
const connect = (url: string): Redis =>
  new Redis(url, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResubscribe: false,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    retryStrategy: () => RECONNECT_MS,
  }).on('error', () => {});

/** Shares wake-ups and signals through Redis, and returns the queue to use from now on. It works without Redis too. */
export async function joinRedis(core: Core, url: string): Promise<Queue> {
  const { log } = core;
  const [redis, subscriber] = [connect(url), connect(url)];
  let isAway = false;
  redis.on('error', (error) => {
    if (!isAway) log.warn({ err: error }, 'Redis is out of reach. Work goes on without it, a little slower');
    isAway = true;
  });
  redis.on('ready', () => {
    if (isAway) log.info('Redis is back');
    isAway = false;
  });
  await Promise.allSettled([once(redis, 'ready'), once(subscriber, 'ready')]);

  const stopRelay = relaySignals(core, redis, subscriber);
  const queue = createBullQueue(redis, core.queue, log);
  return {
    ...queue,
    async close() {
      await queue.close();
      stopRelay();
      redis.disconnect();
      subscriber.disconnect();
    },
  };
}
