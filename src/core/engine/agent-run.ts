import { findPrompt, insertEntry, replaceEntry, transcriptOf } from '../../store/queries/run-log.ts';
import type { RunRow, TranscriptRow } from '../../store/schema/runs.ts';
import {
  type AssistantEntry,
  type Entry,
  type Model,
  ModelError,
  type ModelReply,
  type ToolCall,
} from '../ports/models.ts';
import { CrewcallError } from '../util/errors.ts';
import { clip } from '../util/text.ts';
import { joined, unread } from './briefing.ts';
import { type Change, together } from './change.ts';
import { listFiles } from './files.ts';
import { currentAsker, type Job } from './job.ts';
import { mediaIn, mediaTokens, Viewer, withBytes, withoutWithdrawn } from './media.ts';
import { callModel, FRAMING_TOKENS, tokenBound } from './model-call.ts';
import { rewrapCalls, unwrapCall } from './on-demand.ts';
import { outputSettings } from './output-cap.ts';
import { endsInMidText, Progress } from './progress.ts';
import type { Prompt, RunSetup } from './setup.ts';
import { sentBytesOf } from './shared-prompt.ts';
import { entryAsText, summarise } from './summary.ts';

/** The share of the window at which a run moves on to a summary. */
const FULL_AT = 0.8;
const TYPICAL_BYTES_PER_TOKEN = 4;
const BLAMES_MEDIA = /image|pdf|document|file|media|multi-?modal|vision/i;

export type StartedRow = RunRow & { setup: RunSetup; model: string };

/** The thread goes first and apart from the request, so that a provider's cache can hold it from turn to turn. */
function asSent(entry: Entry): Entry[] {
  if (entry.role !== 'user' || !entry.thread) return [rewrapCalls(entry)];
  const { thread, ...request } = entry;
  return [...thread.parts.map((text): Entry => ({ role: 'user', text, isRepeated: true })), request];
}

/** One agent's part of a run: its fixed prompt and its transcript. */
export class AgentRun {
  readonly job: Job;
  readonly row: StartedRow;
  readonly prompt: Prompt;
  readonly model: Model;
  /** 0 for the primary agent. */
  readonly depth: number;
  /** Model calls so far. */
  steps: number;
  readonly progress = new Progress();
  readonly #log: TranscriptRow[];
  #viewer: Viewer | undefined;
  #lastOutputTokens = 0;

  constructor(job: Job, row: StartedRow, parts: { prompt: Prompt; model: Model; depth: number; log: TranscriptRow[] }) {
    this.job = job;
    this.row = row;
    this.prompt = parts.prompt;
    this.depth = parts.depth;
    this.model = parts.model;
    this.#log = parts.log;
    for (const { entry } of parts.log) this.progress.note(entry);
    this.steps = parts.log.filter(({ entry }) => entry.role === 'assistant').length;
  }

  static async restore(job: Job, row: RunRow, depth: number): Promise<AgentRun> {
    const { store, models } = job.core;
    const { setup, model: modelId } = row;
    const prompt = setup && (await findPrompt(store.db, setup.promptId));
    if (!prompt || !modelId) throw new Error(`The run ${row.id} has no saved prompt.`);
    const model = await models.resolve((await currentAsker(job)).workspace.modelAccess, modelId);
    const log = await transcriptOf(store.db, row.id);
    return new AgentRun(job, { ...row, setup, model: modelId }, { prompt, model, depth, log });
  }

  /** What the model sees. */
  get entries(): Entry[] {
    return withoutWithdrawn(this.#segment().map((row) => row.entry));
  }

  /** The calls of one step share it, so that together they show the model no more than fits. */
  get viewer(): Viewer {
    this.#viewer ??= new Viewer(this.job, this.model, this.entries.flatMap(mediaIn));
    return this.#viewer;
  }

  /** The change that stores a new entry. It must be committed before the next is made. */
  add(entry: Entry, extra: Partial<Pick<TranscriptRow, 'startsSegment' | 'tokens'>> = {}): Change {
    const { id: runId, workspaceId } = this.row;
    const row = { runId, workspaceId, position: this.#log.length, entry, startsSegment: false, tokens: null, ...extra };
    this.#log.push(row);
    this.progress.note(entry);
    this.#viewer = undefined;
    return { save: (tx) => insertEntry(tx, row) };
  }

  /** For a run that is complete. If each turn kept its copy of the thread, storage would grow with the square of them. */
  dropThread(): Change {
    const [first] = this.#log;
    if (first?.entry.role !== 'user' || !first.entry.thread) return {};
    const { thread, ...request } = first.entry;
    const entry = { ...request, text: `${thread.sample}\n${request.text}` };
    return { save: (tx) => replaceEntry(tx, { runId: first.runId, position: first.position }, { entry }) };
  }

  /** Some models use one call id again and again. Later uses are numbered, so that each makes its own delegate or file. */
  uniqueIdOf({ id }: ToolCall): string {
    const uses = this.#log.filter(
      ({ entry }) => entry.role === 'assistant' && entry.toolCalls.some((one) => one.id === id),
    );
    return uses.length > 1 ? `${id}#${uses.length}` : id;
  }

  /** Asks the model for the next entry. */
  async think(): Promise<AssistantEntry> {
    const isNearlyFull = this.#segment().length > 1 && this.#tokens().typical > this.model.contextTokens * FULL_AT;
    if (isNearlyFull) await this.condense();
    for (let tries = 0; tries < 2; tries++) {
      if (tries > 0) await this.condense();
      try {
        return (await withBytes(this.job, this.entries, (entries) => this.#call(entries.flatMap(asSent)))).entry;
      } catch (error) {
        if (await this.#withdrawMedia(error)) return this.think();
        if (!(error instanceof ModelError)) throw error;
      }
    }
    const message = `The instructions and the request do not fit ${this.model.id}'s context window. Shorten them, or choose a larger model.`;
    throw new CrewcallError('LIMIT_EXCEEDED', message);
  }

  /** Starts a new segment from a summary, which keeps tool calls paired and thinking blocks valid. */
  async condense(): Promise<void> {
    const request = clip(this.row.message.text, this.model.contextTokens);
    const files = await listFiles(this.job);
    await summarise(this.job, {
      runId: this.row.id,
      model: this.model,
      text: this.entries.map(entryAsText).join('\n\n'),
      record: (summary) => {
        const text = `Your context filled up, so this summary replaces it:\n${summary}\n${files}\nCarry on from there with the request:\n${request}`;
        return this.add({ role: 'user', text }, { startsSegment: true });
      },
    });
  }

  /** A provider refuses a whole request for one file that it cannot take. The request goes on without the new ones. */
  async #withdrawMedia(error: unknown): Promise<boolean> {
    const refusal = error instanceof CrewcallError ? error.cause : error;
    if (!(refusal instanceof ModelError)) return false;
    if (refusal.kind !== 'context_full' && !(refusal.kind === 'invalid' && BLAMES_MEDIA.test(refusal.message)))
      return false;
    const { entries } = this;
    const media = entries.slice(entries.findLastIndex(({ role }) => role === 'assistant') + 1).flatMap(mediaIn);
    if (media.length === 0) return false;
    const names = media.map(({ name }) => name).join(', ');
    const { text, events } = joined(unread(names, refusal.message), {
      text: "So that is not shown to you after all. read_file can still give a PDF's text, or show files one by one.",
    });
    await this.job.lease.commit(together(this.add({ role: 'user', text, withdrawsMedia: true }), { events }));
    return true;
  }

  async #call(entries: Entry[]): Promise<ModelReply> {
    const { temperature, output } = this.row.setup;
    const inputTokens = this.#tokens().most + FRAMING_TOKENS;
    const { maxOutputTokens, effort } = outputSettings({
      kind: this.row.kind,
      effort: this.row.setup.effort,
      cutOffs: this.progress.cutOffs,
      contextTokens: this.model.contextTokens,
      inputTokens,
    });
    const { system, tools } = this.prompt;
    this.steps++;
    return callModel(this.job, {
      runId: this.row.id,
      agentId: this.row.agentId,
      model: this.model,
      request: { system, tools, entries, maxOutputTokens, effort, temperature, outputSchema: output },
      inputTokens,
      // A retry with no more room than the reply that was cut off would only be paid for again.
      leastOutputTokens: this.progress.cutOffs > 0 ? this.#lastOutputTokens * 2 : 0,
      isLive: this.depth === 0,
      record: (reply) => this.#record(reply),
      // An answer that has yet to pass its schema is stored first.
      endsRun: ({ entry }) => this.depth === 0 && !output && entry.stop === 'done' && entry.toolCalls.length === 0,
    });
  }

  #record({ entry, usage }: ModelReply): Change {
    if (entry.stop === 'discarded') return { events: [{ type: 'retrying', reason: 'Trying again…' }] };
    this.#lastOutputTokens = usage.output;
    const toolCalls = entry.toolCalls.map((call) => unwrapCall(this.prompt, call));
    // A fallback's count says little of what this model's tokeniser will make of the same text.
    const isOwn = entry.raw.model === this.model.id;
    const tokens = isOwn ? usage.input + usage.cacheRead + usage.cacheWrite + usage.output : null;
    const stored = this.add({ ...entry, toolCalls }, { tokens });
    if (this.depth > 0) return stored;
    const { text, thinking } = entry;
    return together(stored, { events: [{ type: 'said', text, thinking, isCut: endsInMidText(entry) }] });
  }

  #segment(): TranscriptRow[] {
    return this.#log.slice(
      Math.max(
        0,
        this.#log.findLastIndex((row) => row.startsSegment),
      ),
    );
  }

  /** The size of the next request: the tokens that the provider last reported, and what has been added since. */
  #tokens(): { most: number; typical: number } {
    const segment = this.#segment();
    const counted = segment.findLastIndex((row) => row.tokens);
    const known = segment[counted]?.tokens ?? 0;
    const added = this.entries.slice(counted + 1);
    const fixed = known ? 0 : sentBytesOf(this.prompt) + tokenBound([this.row.setup.output]);
    const bytes = fixed + tokenBound(added.flatMap(asSent));
    const media = mediaTokens(added.flatMap(mediaIn));
    return { most: known + bytes + media.most, typical: known + bytes / TYPICAL_BYTES_PER_TOKEN + media.typical };
  }
}
