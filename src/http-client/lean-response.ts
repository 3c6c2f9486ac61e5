import type { IncomingHttpHeaders } from 'node:http';
import type { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';

const MAX_RESPONSE_BYTES = 256 * 1024 * 1024;

const UNPACKERS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

interface Head {
  url: string;
  status: number;
  statusText: string;
  headers: IncomingHttpHeaders;
}

interface Reader {
  onChunk(chunk: Buffer): void;
  resolve(): void;
  reject(error: unknown): void;
}

async function readStream(stream: Response['body'], onChunk: (chunk: Buffer) => void): Promise<void> {
  for await (const chunk of stream ?? []) onChunk(Buffer.from(chunk));
}

/** A `Response` whose body can also be read without a web stream. */
export class LeanResponse implements Response {
  readonly type = 'basic';
  redirected = false;
  readonly url: string;
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly #rawHeaders: IncomingHttpHeaders;
  readonly #unpacker: Transform | undefined;
  /** Undefined once the body is whole, when its connection may be serving another request. */
  #connection: Dispatcher.DispatchController | undefined;
  #stream: ReadableStream<Uint8Array> | undefined;
  #isCloned = false;
  #headers: Headers | undefined;
  #reader: Reader | undefined;
  #unread: Buffer[] = [];
  #bytes = 0;
  #ending: { error?: unknown } | undefined;

  constructor({ url, status, statusText, headers }: Head, connection: Dispatcher.DispatchController) {
    this.url = url;
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= 200 && status < 300;
    this.#rawHeaders = headers;
    this.#connection = connection;
    this.#unpacker = UNPACKERS.get(headers['content-encoding']?.toString().toLowerCase())?.()
      .on('data', (chunk: Buffer) => this.#count(chunk))
      .on('end', () => this.end())
      .on('error', (error) => this.#abandon(error));
  }

  /** Takes the next piece of the body as it was sent. */
  receive(chunk: Buffer): void {
    if (this.#unpacker) this.#unpacker.write(chunk);
    else this.#count(chunk);
  }

  complete(): void {
    this.#connection = undefined;
    if (this.#unpacker) this.#unpacker.end();
    else this.end();
  }

  get body(): ReadableStream<Uint8Array> {
    let isCancelled = false;
    let isReading = false;
    // It takes the body only once it is pulled, since some clients look at `body` and then call `text`.
    this.#stream ??= new ReadableStream<Uint8Array>(
      {
        pull: (controller) => {
          if (isReading) return;
          isReading = true;
          this.#take((chunk) => controller.enqueue(chunk)).then(
            () => isCancelled || controller.close(),
            (error: unknown) => controller.error(error),
          );
        },
        cancel: (reason) => {
          isCancelled = true;
          this.drop(reason);
        },
      },
      { highWaterMark: 0 },
    );
    return this.#stream;
  }

  get bodyUsed(): boolean {
    return this.#reader !== undefined;
  }

  clone(): Response {
    const [own, copy] = this.body.tee();
    this.#stream = own;
    this.#isCloned = true;
    return new Response([204, 205, 304].includes(this.status) ? null : copy, this);
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.bytes()], { type: this.headers.get('content-type') ?? '' });
  }

  async formData(): Promise<FormData> {
    return new Response(await this.bytes(), { headers: this.headers }).formData();
  }

  get headers(): Headers {
    if (!this.#headers) {
      this.#headers = new Headers();
      for (const [name, value] of Object.entries(this.#rawHeaders)) this.#headers.set(name, String(value));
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
    // Claude's SDK looks at `body` on every call. That alone is no reason to read through the slower web stream.
    return this.#isCloned ? readStream(this.body, onChunk) : this.#take(onChunk);
  }

  #take(onChunk: (chunk: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#reader) throw new TypeError('The response has already been read.');
      this.#reader = { onChunk, resolve, reject };
      for (const chunk of this.#unread.splice(0)) this.#push(chunk);
      if (this.#ending) this.end(this.#ending.error);
    });
  }

  /** Leaves what arrives with the operating system, until the function that this returns is called. */
  rest(): () => void {
    this.#connection?.pause();
    return () => this.#connection?.resume();
  }

  /** Fails the reading, and closes the connection if the body is still coming. */
  drop(error: unknown): void {
    this.#reader?.reject(error);
    if (this.#reader) this.#reader.onChunk = () => {};
    this.#disconnect();
  }

  end(error?: unknown): void {
    this.#ending ??= { error };
    if (this.#ending.error === undefined) this.#reader?.resolve();
    else this.#reader?.reject(this.#ending.error);
  }

  #abandon(error: Error): void {
    this.end(error);
    this.#unpacker?.destroy();
    this.#disconnect();
  }

  #disconnect(): void {
    this.#connection?.abort(new Error('The response was dropped.'));
  }

  #count(chunk: Buffer): void {
    this.#bytes += chunk.length;
    if (this.#bytes > MAX_RESPONSE_BYTES) this.#abandon(new TypeError('The response is too large.'));
    else this.#push(chunk);
  }

  #push(chunk: Buffer): void {
    if (!this.#reader) return void this.#unread.push(chunk);
    try {
      this.#reader.onChunk(chunk);
    } catch (error) {
      this.drop(error);
    }
  }
}

/** Hands over the body of any response as it arrives. If `onChunk` throws, the connection is dropped. */
export const readChunks = (response: Response, onChunk: (chunk: Buffer) => void): Promise<void> =>
  response instanceof LeanResponse ? response.read(onChunk) : readStream(response.body, onChunk);
