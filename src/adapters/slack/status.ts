import { LRUCache } from 'lru-cache';
import type { Address } from '../../core/ports/inbound.ts';
import type { Api } from './api.ts';

const LAPSES_AFTER_MS = 2 * 60_000;

/** The "is working…" line under a thread. Slack clears it when the bot replies, which saves a call. */
export interface Status {
  show(address: Address, isWorking: boolean): Promise<void>;
  /** To be called just before a reply is sent; what it returns, once the reply is there. */
  replying(address: Address): () => void;
}

export function createStatus(api: Api): Status {
  const lines = new LRUCache<string, { isShown: boolean; setting: Promise<unknown> }>({
    max: 10_000,
    ttl: LAPSES_AFTER_MS,
  });
  const keyOf = ({ channel, thread }: Address): string => `${channel} ${thread}`;

  async function show(address: Address, isWorking: boolean): Promise<void> {
    const { channel, thread } = address;
    if (!thread) return;
    const set = (status: string) =>
      api.call('a status', (slack) =>
        slack.assistant.threads.setStatus({ channel_id: channel, thread_ts: thread, status }),
      );
    if (isWorking) {
      const line = { isShown: false, setting: set('is working…') };
      lines.set(keyOf(address), line);
      await line.setting;
      line.isShown = true;
      return;
    }
    const line = lines.get(keyOf(address));
    lines.delete(keyOf(address));
    await line?.setting.then(() => set(''));
  }

  return {
    show,
    replying(address) {
      // A line that is still on its way may land after the reply, and would then stay.
      const willClear = lines.get(keyOf(address))?.isShown;
      return () => {
        if (willClear) lines.delete(keyOf(address));
        else show(address, false).catch(() => {});
      };
    },
  };
}
