import { markPosted } from '../../store/queries/files.ts';
import { cancelIfLive } from '../engine/cancel.ts';
import { Interrupted, type Lease } from '../engine/lease.ts';
import { withStoredFile } from '../engine/stored-files.ts';
import { type Card, textCard } from '../ports/cards.ts';
import type { Address } from '../ports/inbound.ts';
import { type Content, type Surface, SurfaceError } from '../ports/surface.ts';
import { isPlatformTrouble, isTransient, waitAfter } from '../ports/surface-retry.ts';
import { messageOf } from '../util/errors.ts';
import { fingerprint } from '../util/ids.ts';
import { clip } from '../util/text.ts';
import { alertFor } from './alert.ts';
import { canBeMended } from './keep.ts';
import { ANSWER_SLOT, layOut, needsNoCard, PROGRESS_SLOT } from './layout.ts';
import type { Pacer, Pacers } from './pacer.ts';
import { Posts } from './posts.ts';
import { moveSessionUnder } from './quiet.ts';
import { recordDelivery } from './record.ts';
import { writeText } from './write-text.ts';

/** About a minute and a half of backing off. After that the answer is kept, and needs no worker while it waits. */
const MAX_FAILURES = 8;
/** For refusals that a different approach can get round, such as editing instead of streaming. */
const MAX_DETOURS = 8;
const MAX_SHOWN_REQUEST = 2500;

/** The one writer of a run's messages. It keeps them in step with the view: newest state wins. */
export class Reply {
  readonly #lease: Lease;
  readonly #surface: Surface;
  readonly #address: Address;
  readonly #posts: Posts;
  readonly #pacer: Pacer;
  #updating: Promise<void> | undefined;
  #endPause: (() => void) | undefined;
  /** Keeps the time on a progress message moving through a long step. */
  #clock: NodeJS.Timeout | undefined;
  #isStale = false;
  #isSettling = false;
  /** The error that ended the tries. */
  #givenUpOn: unknown;
  #sizeShare = 1;
  #failures = 0;
  #detours = 0;
  #retryAt = 0;

  private constructor(lease: Lease, surface: Surface, posts: Posts, pacers: Pacers) {
    this.#lease = lease;
    this.#surface = surface;
    this.#address = lease.root.message.address;
    this.#posts = posts;
    this.#pacer = pacers.for(this.#address.platform, surface.pace(this.#address));
  }

  static async open(lease: Lease, surface: Surface, pacers: Pacers): Promise<Reply> {
    const reply = new Reply(lease, surface, await Posts.load(lease, surface), pacers);
    if (lease.root.endedAt !== null || lease.cancel || !lease.isFirstInLine || lease.root.options.quiet) return reply;
    lease.live.onChange = () => reply.#refresh();
    if (lease.root.kind === 'chat' || lease.root.options.isFollowUp) reply.#showWorkingSoon();
    if (lease.root.kind !== 'chat')
      reply.#clock = setInterval(lease.live.onChange, lease.core.timings.clockUpdateMs).unref();
    reply.#refresh();
    return reply;
  }

  /** Stops the updates, and resolves once none is on its way. */
  async idle(): Promise<void> {
    this.#isSettling = true;
    clearInterval(this.#clock);
    this.#endPause?.();
    await this.#updating;
  }

  /** Delivers the view as it stands, and resolves once the platform has it all, or will not take it now. The lease's next write stores which. */
  async settle(): Promise<void> {
    await this.idle();
    this.#givenUpOn = undefined;
    this.#detours = 0;
    while (!(await this.#attempt()) && !this.#givenUpOn) await this.#pause(this.#retryAt - performance.now());
    this.#posts.dropUnsent();
    // While an earlier run of the session goes first, the typing indicator is that run's, so it is left on.
    if (this.#posts.slots.length === 0 && this.#lease.isFirstInLine && !this.#lease.root.options.quiet)
      this.#showWorking(false);
    moveSessionUnder(
      this.#lease,
      this.#surface,
      this.#posts.messageIdIn(`${ANSWER_SLOT}.0`) ?? this.#posts.messageIdIn('failure'),
    );
    await recordDelivery(this.#lease, this.#surface, this.#givenUpOn);
  }

  #refresh(): void {
    this.#isStale = true;
    if (this.#updating || this.#isSettling || this.#givenUpOn) return;
    if (this.#lease.live.current.endedAt !== undefined) return;
    this.#updating = this.#update()
      .catch((error: unknown) => void this.#lease.interrupt('The reply could not be updated.', error))
      .finally(() => {
        this.#updating = undefined;
        if (this.#isStale && !this.#lease.signal.aborted) this.#refresh();
      });
  }

  async #update(): Promise<void> {
    const { timings } = this.#lease.core;
    const intervalMs = this.#lease.root.kind === 'chat' ? timings.textUpdateMs : timings.progressUpdateMs;
    while (this.#isStale && !this.#isSettling && !this.#givenUpOn && !this.#lease.signal.aborted) {
      const { sends, hasWords } = this.#posts;
      const waitMs = Math.max(this.#retryAt - performance.now(), 0) || this.#pacer.takeTurn(!hasWords);
      if (waitMs > 0) {
        await this.#pause(waitMs);
        continue;
      }
      this.#isStale = false;
      if (!(await this.#attempt())) this.#isStale = true;
      else if (this.#posts.sends > sends && this.#posts.hasWords && !this.#isSettling) await this.#pause(intervalMs);
    }
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(0, ms)).unref();
      this.#endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** False when it failed; `#retryAt` then says when to try again. */
  async #attempt(): Promise<boolean> {
    try {
      await this.#reconcile();
      this.#failures = 0;
      return true;
    } catch (error) {
      if (error instanceof Interrupted) throw error;
      await this.#adjustTo(error);
      return false;
    }
  }

  async #adjustTo(error: unknown): Promise<void> {
    const { core, root } = this.#lease;
    const kind = error instanceof SurfaceError ? error.kind : 'refused';
    let givesUp: boolean;
    if (canBeMended(error)) {
      const waitMs = waitAfter(core, error, this.#failures);
      this.#retryAt = performance.now() + waitMs;
      // Updates wait a little longer than the platform asks, so that final messages get the room first.
      if (kind === 'rate_limited') this.#pacer.holdFor(waitMs + core.timings.textUpdateMs);
      // A limit that says when it will pass is waited out however often it comes.
      const isTimed = kind === 'rate_limited' && error.retryAfterMs !== undefined;
      if (!isTimed) this.#failures++;
      const isWorthWaiting = isTimed || (isTransient(error) && !root.undelivered && this.#failures < MAX_FAILURES);
      givesUp = this.#isSettling && !isWorthWaiting;
    } else {
      if (kind === 'too_long') this.#sizeShare *= 0.7;
      if (kind === 'stopped') await cancelIfLive(core, root);
      givesUp = kind === 'refused' || kind === 'unreachable' || ++this.#detours >= MAX_DETOURS;
    }
    this.#givenUpOn = givesUp ? error : undefined;
    core.log.debug({ err: error, runId: root.id }, 'A send failed');
  }

  async #reconcile(): Promise<void> {
    const { core, root, cancel } = this.#lease;
    const view = this.#lease.live.current;
    const posts = this.#posts;
    const surface = this.#surface;
    const isFinal = this.#isSettling;
    if (cancel === 'retract') {
      for (const slot of posts.slots) await posts.remove(slot);
      return;
    }
    if (view.isReaction && (await this.#react())) return;

    // A run that takes over from another has the same request, which is shown already.
    if (root.message.about && !root.options.handedOver && !root.options.continues) {
      const card = textCard(clip(`${root.personName} asked: ${root.message.text}`, MAX_SHOWN_REQUEST));
      await this.#showCard('request', { card }, true);
    }

    const hasProgress = (await posts.find(PROGRESS_SLOT)) !== undefined;
    const mayBeBrief = root.options.isFollowUp === true && !hasProgress;
    // The clock's first tick brings the card, and it starts a moment before the run does.
    const patienceMs = this.#lease.isFirstInLine ? core.timings.clockUpdateMs * 0.9 : 0;
    const isBrief = mayBeBrief && needsNoCard(view, patienceMs);
    // The answer will now come below a progress message, so the place that was held for it goes.
    if (mayBeBrief && !isBrief && view.status !== 'completed') await posts.remove(`${ANSWER_SLOT}.0`);

    const needsPlaceholder = (view.kind === 'chat' || isBrief) && view.status === 'running' && !surface.showWorking;
    if (needsPlaceholder && !isFinal) await posts.holdPlace(`${ANSWER_SLOT}.0`, view.agent);

    const target = { posts, surface, persona: view.agent, sizeShare: this.#sizeShare };
    for (const item of layOut(view, {
      hasProgress,
      isBrief,
      publicUrl: core.publicUrl,
      quiet: this.#lease.root.options.quiet,
    })) {
      const alert = item.news && alertFor(root, view, item.news);
      if ('text' in item) {
        const thumbsFor = item.slot === ANSWER_SLOT ? root.id : undefined;
        await writeText({ ...target, alert, thumbsFor }, item.slot, item.text, isFinal || !item.isGrowing);
        // An answer that has ended meanwhile may not have been sent yet, and what follows must not get ahead of it.
        if (!isFinal && this.#lease.live.current.endedAt !== undefined) return;
      } else if ('file' in item) {
        await posts.upload(item.slot, () => this.#upload(item.file.fileId));
      } else {
        await this.#showCard(item.slot, { persona: view.agent, alert, card: item.card }, isFinal);
      }
    }
  }

  /** False where the bot cannot or may not react, so that the answer is given in words. */
  async #react(): Promise<boolean> {
    if (!this.#surface.react) return false;
    try {
      await this.#surface.react(this.#address, this.#lease.root.message.id);
      return true;
    } catch (error) {
      if (isPlatformTrouble(error)) throw error;
      return false;
    }
  }

  /** A progress message that the platform will not take must not hold up the result. */
  async #showCard(slot: string, content: Content & { card: Card }, isFinal: boolean): Promise<void> {
    const { core, root } = this.#lease;
    const shows = fingerprint(JSON.stringify(content.card));
    if ((await this.#posts.find(slot))?.shows === shows) return;
    try {
      await this.#posts.show(slot, content, isFinal ? { shows, length: null } : undefined);
    } catch (error) {
      const isRefused = error instanceof SurfaceError && (error.kind === 'refused' || error.kind === 'too_long');
      if (!isFinal || slot !== PROGRESS_SLOT || !isRefused) throw error;
      core.log.error({ err: error, runId: root.id }, 'A progress message was refused');
    }
  }

  /** A file that the platform will not take must not hold up the rest, so the asker is told instead. */
  async #upload(id: string): Promise<void> {
    const { core, root } = this.#lease;
    let isPosted = false;
    await withStoredFile(core, root, id, async (file) => {
      try {
        const sent = await this.#surface.upload(this.#address, { id, name: file.name, bytes: file.bytes });
        isPosted = !this.#address.isDirect && sent !== 'privately';
      } catch (error) {
        if (isPlatformTrouble(error)) throw error;
        await this.#surface.tellPrivately(
          this.#address,
          textCard(`${file.name} could not be delivered here. ${messageOf(error)}`),
        );
      }
    });
    if (isPosted) await this.#lease.write((tx) => markPosted(tx, root.workspaceId, id));
  }

  /** An answer that begins at once needs no such sign, and the model is called sooner without it. */
  #showWorkingSoon(): void {
    const show = (): void => {
      if (this.#posts.sends === 0 && !this.#isSettling) this.#showWorking(true);
    };
    setTimeout(show, this.#lease.core.timings.workingSignMs).unref();
  }

  #showWorking(isWorking: boolean): void {
    this.#surface.showWorking?.(this.#address, isWorking).catch(() => {});
  }
}
