import { z } from 'zod';
import { idAt } from './history.ts';
import type { Inbound } from './inbound.ts';

const SAVE_DELAY_MS = 2000;
const MAX_DIRECT_CHANNELS = 100;
/** Channels deliver a little out of step with each other, and a message read twice is answered once. */
const OVERLAP = 2000n << 22n;

const savedSchema = z.object({ after: z.string().regex(/^\d+$/), directChannels: z.array(z.string()) });

/** How far the bot has read, kept across restarts. It never passes a message that is still being handled. */
export class Bookmark {
  readonly #inbound: Inbound;
  readonly #key: string;
  readonly #held = new Set<{ id: bigint }>();
  /** Discord does not list a bot's direct conversations, so the latest ones are kept here, oldest first. */
  readonly directChannels: Set<string>;
  readonly #first: bigint;
  #newest: bigint;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  private constructor(inbound: Inbound, key: string, saved: z.infer<typeof savedSchema>) {
    this.#inbound = inbound;
    this.#key = key;
    this.#first = BigInt(saved.after);
    this.#newest = this.#first;
    this.directChannels = new Set(saved.directChannels);
  }

  /** On the first start it opens at the present: what was said before the bot came is not for it. */
  static async open(inbound: Inbound, applicationId: string): Promise<Bookmark> {
    const key = `discord:${applicationId}:bookmark`;
    const text = await inbound.intake.recall(key);
    const saved = text ? savedSchema.parse(JSON.parse(text)) : { after: String(idAt(Date.now())), directChannels: [] };
    const bookmark = new Bookmark(inbound, key, saved);
    if (!text) await bookmark.#save();
    return bookmark;
  }

  /** Every message up to this id has been handled. */
  get after(): bigint {
    let after = this.#newest - OVERLAP;
    for (const { id } of this.#held) if (id < after) after = id;
    return after > this.#first ? after : this.#first;
  }

  /** Keeps the bookmark at or before `id` until the function that it returns is called. */
  hold(id: bigint): () => void {
    const hold = { id };
    this.#held.add(hold);
    return () => {
      this.#held.delete(hold);
      this.#saveSoon();
    };
  }

  see(messageId: string): void {
    const id = BigInt(messageId);
    if (id > this.#newest) this.#newest = id;
  }

  seeDirectChannel(channelId: string): void {
    const isNew = !this.directChannels.delete(channelId);
    this.directChannels.add(channelId);
    const [oldest = ''] = this.directChannels;
    if (this.directChannels.size > MAX_DIRECT_CHANNELS) this.directChannels.delete(oldest);
    if (isNew) void this.#save();
  }

  async #save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const text = JSON.stringify({ after: String(this.after), directChannels: [...this.directChannels] });
    await this.#inbound.intake
      .remember(this.#key, text)
      .catch((error: unknown) =>
        this.#inbound.log.warn({ err: error }, 'Could not save the last Discord message seen'),
      );
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#save();
  }

  #saveSoon(): void {
    if (this.#isClosed) return;
    this.#timer ??= setTimeout(() => void this.#save(), SAVE_DELAY_MS).unref();
  }
}
