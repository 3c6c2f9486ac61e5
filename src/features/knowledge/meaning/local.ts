import { once, setMaxListeners } from 'node:events';
import { MessageChannel, type Worker } from 'node:worker_threads';
import { startThread } from '../../../core/util/start-worker-thread.ts';
import { fetchModel } from './download.ts';
import type { Embedder, Purpose } from './embedder.ts';
import { MODEL, missingFrom } from './model-files.ts';

/** The model has a thread of its own: the pool ends idle ones, and loading it again takes seconds. */
export class LocalEmbedder implements Embedder {
  readonly id = MODEL;
  readonly leastCosine = 0.58;
  readonly #folder: string;
  readonly #hubUrl: string | undefined;
  #thread: { worker: Worker; ended: AbortSignal } | undefined;
  #hasFiles = false;

  constructor(folder: string, hubUrl: string | undefined) {
    this.#folder = folder;
    this.#hubUrl = hubUrl;
  }

  isReady(): boolean {
    this.#hasFiles ||= missingFrom(this.#folder).length === 0;
    return this.#hasFiles;
  }

  async prepare(signal: AbortSignal): Promise<void> {
    if (this.#hubUrl && !this.isReady()) await fetchModel(this.#folder, this.#hubUrl, signal);
    if (!this.isReady()) throw new Error(`${this.#folder} lacks the files of ${MODEL}.`);
    await this.embed([''], { signal });
  }

  async embed(texts: string[], { isQuery = false, signal }: Partial<Purpose>): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (const text of texts) {
      signal?.throwIfAborted();
      vectors.push(await this.#encode(text, isQuery));
    }
    return vectors;
  }

  async close(): Promise<void> {
    await this.#thread?.worker.terminate();
  }

  async #encode(text: string, isQuery: boolean): Promise<Float32Array> {
    const { worker, ended } = (this.#thread ??= this.#start());
    // Its port keeps the process alive while an answer is awaited, which the thread does not.
    const { port1: answers, port2: reply } = new MessageChannel();
    try {
      worker.postMessage({ text, isQuery, reply }, [reply]);
      return (await once(answers, 'message', { signal: ended }))[0];
    } finally {
      answers.close();
    }
  }

  #start(): { worker: Worker; ended: AbortSignal } {
    const worker = startThread('embedding-worker', new URL('worker.ts', import.meta.url), { workerData: this.#folder });
    worker.unref();
    const ended = new AbortController();
    // Each search that waits for its vector listens to it.
    setMaxListeners(0, ended.signal);
    const end = (reason: unknown): void => {
      if (this.#thread?.worker === worker) this.#thread = undefined;
      ended.abort(reason);
    };
    return { worker: worker.on('error', end).on('exit', end), ended: ended.signal };
  }
}
