import { deletePost, postsOf, savePost, unrecorded } from '../../store/queries/posts.ts';
import type { PostRow } from '../../store/schema/runs.ts';
import { Interrupted, type Lease } from '../engine/lease.ts';
import type { Address } from '../ports/inbound.ts';
import {
  type Content,
  PLACEHOLDER,
  type Streams,
  type Surface,
  SurfaceError,
  type SurfaceFailure,
} from '../ports/surface.ts';
import { fingerprint } from '../util/ids.ts';
import { pause } from '../util/wait.ts';
import { redraw, takeBack } from './late-send.ts';

/** More than a clock that is set to the wrong time zone is out by. */
const WIDEST_SKEW_MS = 15 * 3_600_000;
/** Stands in for a message id, which an upload does not give. */
const UPLOADED = 'uploaded';

export interface Post extends PostRow {
  /** What the message is known to show. Absent after a restart, or after a send with an unknown outcome. */
  sent?: string;
  /** For a stream: the Markdown that `sent` was rendered from. */
  source?: string;
  /** When this worker began to send it, by `performance.now()`. */
  startedAt?: number;
}

/** What marks a message as finished. */
export type Seal = Pick<PostRow, 'shows' | 'length'>;

type Method = 'post' | 'edit' | 'remove' | 'upload' | keyof Pick<Streams, 'start' | 'append' | 'stop'>;

const OPEN: Seal = { shows: null, length: null };

const ignoring =
  (...kinds: SurfaceFailure[]) =>
  (error: unknown): void => {
    if (!(error instanceof SurfaceError && kinds.includes(error.kind))) throw error;
  };

/** The messages of one reply, by slot. Each is on record before it is sent, so that none is ever sent twice. */
export class Posts {
  canStream: boolean;
  /** Calls made to the platform so far. */
  sends = 0;
  readonly #lease: Lease;
  readonly #surface: Surface;
  readonly #address: Address;
  readonly #bySlot: Map<string, Post>;
  /** On record, but certainly not sent. The slot's next message takes the row over, which saves a commit. */
  readonly #unsent = new Map<string, Post>();
  /** Slack limits each method apart, so a wait for one, such as a progress edit, need not hold up another. */
  readonly #limitedUntil = new Map<Method, number>();

  private constructor(lease: Lease, surface: Surface, rows: PostRow[]) {
    this.#lease = lease;
    this.#surface = surface;
    this.#address = lease.root.message.address;
    this.#bySlot = new Map(rows.map((row) => [row.slot, row]));
    this.canStream = surface.streams !== undefined;
  }

  static async load(lease: Lease, surface: Surface): Promise<Posts> {
    return new Posts(lease, surface, lease.isFirst ? [] : await postsOf(lease.core.store.db, lease.root.id));
  }

  /** Whether this worker has shown anything beyond a placeholder. */
  get hasWords(): boolean {
    return [...this.#bySlot.values()].some(({ sent }) => sent !== undefined && sent !== PLACEHOLDER);
  }

  get slots(): string[] {
    return [...this.#bySlot.keys()];
  }

  messageIdIn(slot: string): string | null | undefined {
    return this.#bySlot.get(slot)?.messageId;
  }

  /** The slot's message, if it has one. If its send had an unknown outcome, the platform is asked. */
  async find(slot: string): Promise<Post | undefined> {
    const post = this.#bySlot.get(slot);
    if (post && !post.messageId) await this.#adoptStray(post);
    return this.#bySlot.get(slot);
  }

  /** Posts or edits. */
  async show(slot: string, content: Content, seal: Seal = OPEN): Promise<void> {
    const surface = this.#surface;
    const shown = JSON.stringify(content);
    const post =
      this.#bySlot.get(slot) ??
      (await this.#create(slot, 'post', async (key) => {
        if (surface.listOwn)
          return { messageId: await surface.post(this.#address, content, key), sent: shown, ...seal };
        // This platform cannot list our messages, so a lost response means posting twice. Only a placeholder may double.
        return this.#postPlaceholder(content, key);
      }));
    if (post.sent !== shown) await this.#change(post, 'edit', shown, (id) => surface.edit(this.#address, id, content));
    if (post.shows !== seal.shows) await this.#saveWithLast(post, seal);
  }

  /** Starts or extends a stream so that it shows `text`, which must begin with what it shows now. A seal closes it. */
  async stream(slot: string, content: Content & { text: string }, source: string, seal?: Seal): Promise<void> {
    const { streams } = this.#surface;
    if (!streams) throw new Error('This surface has no streams.');
    const { text, persona, thumbsFor } = content;
    const start = async (): Promise<Partial<Post>> => ({
      messageId: await streams.start(this.#address, text, persona),
      sent: text,
    });
    let post = this.#bySlot.get(slot);
    if (!post) {
      await this.#announce(slot, 'start');
      // The whole answer has come meanwhile. Posting it takes one call, and none of the few streams that a team may start.
      if (this.#lease.live.current.status === 'completed') return;
      post = await this.#create(slot, 'start', start);
    }
    const added = text.slice(post.sent?.length);
    if (seal) {
      await this.#change(post, 'stop', text, (id) => streams.stop(this.#address, id, added, thumbsFor));
      await this.#saveWithLast(post, { ...seal, isStream: false });
    } else if (added) {
      await this.#change(post, 'append', text, (id) => streams.append(this.#address, id, added));
    }
    post.source = source;
  }

  /** Shows that an answer is coming, where there is no other way to. */
  async holdPlace(slot: string, persona: Content['persona']): Promise<void> {
    if (!(await this.find(slot))) await this.#create(slot, 'post', (key) => this.#postPlaceholder({ persona }, key));
  }

  /** No platform tells whether an upload with an unknown outcome arrived, so it is sent again rather than lost. */
  async upload(slot: string, send: () => Promise<void>): Promise<void> {
    if (this.#bySlot.get(slot)?.messageId) return;
    await this.#create(slot, 'upload', async () => {
      await send();
      return { messageId: UPLOADED };
    });
  }

  /** Ends a stream that cannot be extended, so that the message can be edited instead. */
  async closeStream(post: Post): Promise<void> {
    const stop = async (id: string): Promise<void> =>
      this.#surface.streams?.stop(this.#address, id, '').catch(ignoring('no_stream', 'stopped'));
    await this.#change(post, 'stop', undefined, stop);
    await this.#save(post, { isStream: false });
  }

  async remove(slot: string): Promise<void> {
    const post = await this.find(slot);
    if (!post) return;
    if (post.messageId === UPLOADED) return;
    if (post.isStream) await this.closeStream(post);
    await this.#change(post, 'remove', undefined, (id) =>
      this.#surface.remove(this.#address, id).catch(ignoring('message_gone')),
    );
    await this.#forget(post);
  }

  /** Has the lease's next write drop the rows of messages that were not sent after all. */
  dropUnsent(): void {
    for (const post of this.#unsent.values()) this.#lease.stage({ save: (tx) => deletePost(tx, post) });
    this.#unsent.clear();
  }

  /** It carries the alert, since the edit that follows notifies nobody. */
  async #postPlaceholder({ persona, alert }: Pick<Content, 'persona' | 'alert'>, key: string): Promise<Partial<Post>> {
    return {
      messageId: await this.#surface.post(this.#address, { persona, alert, text: PLACEHOLDER }, key),
      sent: PLACEHOLDER,
    };
  }

  #keyOf({ runId, slot, intendedAt }: PostRow): string {
    return fingerprint(`${runId}/${slot}/${intendedAt}`);
  }

  async #send<Result>(method: Method, call: () => Promise<Result>): Promise<Result> {
    const retryAfterMs = (this.#limitedUntil.get(method) ?? 0) - performance.now();
    if (retryAfterMs > 0)
      throw new SurfaceError('rate_limited', 'The rate limit has not passed yet.', { retryAfterMs });
    this.sends++;
    try {
      this.#lease.throwIfInterrupted();
      return await this.#lease.awaitedAtShutdown(call());
    } catch (error) {
      if (error instanceof SurfaceError && error.retryAfterMs)
        this.#limitedUntil.set(method, performance.now() + error.retryAfterMs);
      throw error;
    }
  }

  async #announce(slot: string, method: Method): Promise<Post> {
    const { id: runId, workspaceId } = this.#lease.root;
    const post: Post = {
      runId,
      workspaceId,
      slot,
      messageId: null,
      isStream: method === 'start',
      intendedAt: Date.now(),
      startedAt: performance.now(),
      ...OPEN,
    };
    await this.#save(post, {});
    this.#unsent.set(slot, post);
    return post;
  }

  async #create(slot: string, method: Method, send: (key: string) => Promise<Partial<Post>>): Promise<Post> {
    const known = this.#unsent.get(slot);
    // Storing the row also showed that the run was still held, which counts only for a moment.
    const post = known && !this.#lease.isStale(known.intendedAt) ? known : await this.#announce(slot, method);
    this.#unsent.delete(slot);
    this.#bySlot.set(slot, post);
    try {
      const sent = { ...(await this.#send(method, () => send(this.#keyOf(post)))), isStream: method === 'start' };
      const canBeFound = method === 'post' && this.#surface.listOwn && !this.#lease.isStale(post.intendedAt);
      await (canBeFound ? this.#saveWithLast(post, sent) : this.#save(post, sent));
      return post;
    } catch (error) {
      const isLate = error instanceof Interrupted && method !== 'upload' && this.#lease.isStale(post.intendedAt);
      if (isLate) await takeBack(this.#lease, this.#surface, post);
      if (error instanceof SurfaceError && error.kind === 'no_stream') this.canStream = false;
      if (error instanceof SurfaceError && error.kind !== 'unknown') await this.#forget(post);
      throw error;
    }
  }

  async #change(
    post: Post,
    method: Method,
    sent: string | undefined,
    send: (messageId: string) => Promise<void>,
  ): Promise<void> {
    await this.#lease.assertHeld();
    const sentAt = Date.now();
    try {
      await this.#send(method, () => send(post.messageId ?? ''));
      post.sent = sent;
    } catch (error) {
      const kind = error instanceof SurfaceError ? error.kind : 'unknown';
      if (kind !== 'rate_limited') post.sent = undefined;
      if (kind === 'message_gone') {
        // It may still be there but closed to edits, and must not stay beside the one that replaces it.
        await this.#surface.remove(this.#address, post.messageId ?? '').catch(() => {});
        await this.#forget(post);
      }
      throw error;
    }
    if (!this.#lease.isStale(sentAt)) return;
    await this.#lease.assertHeld().catch(async (error: unknown) => {
      await redraw(this.#lease, post);
      throw error;
    });
  }

  /** Looks for a message that was sent but never recorded. It searches from the request's id, as our clock may be wrong. */
  #askedAt(): number {
    const { message, createdAt } = this.#lease.root;
    const timeOf = (id = ''): number | undefined => this.#surface.timeOf?.(id);
    // Only a schedule or a webhook that posts outside a thread has no such id.
    return timeOf(message.id) ?? timeOf(this.#address.thread) ?? createdAt - WIDEST_SKEW_MS;
  }

  async #adoptStray(post: Post): Promise<void> {
    const { core, root, signal } = this.#lease;
    const own = (await this.#surface.listOwn?.(this.#address, this.#askedAt())) ?? [];
    const keyed = own.find(({ key }) => key === this.#keyOf(post));
    if (keyed) return this.#save(post, { messageId: keyed.id });
    const keyless = own.filter(({ id, key }) => !key && id !== this.#address.thread).map(({ id }) => id);
    if (keyless.length > 0) {
      // Another reply in this thread may be just about to record one of them as its own.
      await pause(core.timings.retryMs, signal);
      await this.#lease.write(async (tx) => {
        post.messageId = (await unrecorded(tx, root.sessionId, keyless)).at(-1) ?? null;
        await savePost(tx, post);
      });
    }
    if (!post.messageId) await this.#forget(post);
  }

  async #save(post: Post, changes: Partial<Post>): Promise<void> {
    const row = { ...Object.assign(post, changes) };
    // The send waits for the row that announces it. The row with its id may join a later commit, while one is to come.
    const mayWait = row.messageId !== null && this.#lease.live.current.endedAt === undefined;
    await this.#lease.write((tx) => savePost(tx, row), { mayWait });
  }

  /** After the run's end, this joins the last commit. For what costs only a look at the thread or an edit if it is lost. */
  async #saveWithLast(post: Post, changes: Partial<Post>): Promise<void> {
    if (this.#lease.live.current.endedAt === undefined) return this.#save(post, changes);
    const row = { ...Object.assign(post, changes) };
    this.#lease.stage({ save: (tx) => savePost(tx, row) });
  }

  async #forget(post: Post): Promise<void> {
    await this.#lease.write((tx) => deletePost(tx, post));
    this.#bySlot.delete(post.slot);
  }
}
