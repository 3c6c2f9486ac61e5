import type { Dispatcher } from 'undici';

type HeaderValues = Record<string, string | string[] | undefined>;

interface Reader {
  onChunk(chunk: Buffer): void;
  resolve(): void;
  reject(error: unknown): void;
}

/** The parts of `Response` that API clients use. It has no `body` stream: `readChunks` takes its place. */
export class LeanResponse {
  readonly url: string;
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly #headerValues: HeaderValues;
  readonly #controller: Dispatcher.DispatchController;
  #headers: Headers | undefined;
  #reader: Reader | undefined;
  #unread: Buffer[] = [];
  #ending: { error?: unknown } | undefined;

  constructor(
    head: { url: string; status: number; statusText: string; headers: HeaderValues },
    controller: Dispatcher.DispatchController,
  ) {
    this.url = head.url;
    this.status = head.status;
    this.statusText = head.statusText;
    this.ok = head.status >= 200 && head.status < 300;
    this.#headerValues = head.headers;
    this.#controller = controller;
  }

  get headers(): Headers {
    if (!this.#headers) {
      this.#headers = new Headers();
      for (const [name, value] of Object.entries(this.#headerValues)) this.#headers.set(name, String(value));
    }
    return this.#headers;
  }

  async bytes(): Promise<Buffer> {
    const chunks: Buffer[] = [];
    await this.read((chunk) => chunks.push(chunk));
    return Buffer.concat(chunks);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return new Uint8Array(await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return (await this.bytes()).toString();
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  read(onChunk: (chunk: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#reader) throw new TypeError('The response has already been read.');
      this.#reader = { onChunk, resolve, reject };
      for (const chunk of this.#unread.splice(0)) this.push(chunk);
      if (this.#ending) this.end(this.#ending.error);
    });
  }

  push(chunk: Buffer): void {
    if (!this.#reader) return void this.#unread.push(chunk);
    try {
      this.#reader.onChunk(chunk);
    } catch (error) {
      this.#reader.reject(error);
      this.#reader.onChunk = () => {};
      if (!this.#ending) this.#controller.abort(new Error('The reader stopped.'));
    }
  }

  end(error?: unknown): void {
    this.#ending = { error };
    if (error === undefined) this.#reader?.resolve();
    else this.#reader?.reject(error);
  }
}

/** Hands over the body of a `leanFetch` response as it arrives. If `onChunk` throws, the connection is dropped. */
export function readChunks(response: Response, onChunk: (chunk: Buffer) => void): Promise<void> {
  if (!(response instanceof LeanResponse)) throw new TypeError('Only a response from leanFetch can be read in chunks.');
  return response.read(onChunk);
}
