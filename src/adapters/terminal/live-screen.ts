import { createInterface, type Interface } from 'node:readline';
import stringWidth from 'fast-string-width';
import { drawMarkdown, lastBlockStart } from './markdown.ts';
import type { Screen } from './screen.ts';
import { type Paint, paintFor } from './text.ts';

/** What changes is part of readline's prompt, so that readline redraws it and keeps what is being typed. */
export class LiveScreen implements Screen {
  readonly isLive = true;
  readonly paint: Paint;
  readonly settledLength = lastBlockStart;
  readonly #output: NodeJS.WriteStream;
  readonly #history: string[] = [];
  readonly #typed: string[] = [];
  #editor: Interface | undefined;
  #live = '';
  /** What was printed while the terminal was lent. */
  #held: string[] | undefined;
  #hasEnded = false;
  #onInput = (): void => {};

  constructor(output: NodeJS.WriteStream) {
    this.#output = output;
    this.paint = paintFor(output);
  }

  print(text: string): void {
    if (this.#held) return void this.#held.push(text);
    const rows = this.#erase();
    // Readline goes back up over the rows that it last drew.
    this.#output.write(`${text}\n${'\n'.repeat(rows)}`);
    this.#draw();
  }

  setLive(text: string): void {
    if (text === this.#live) return;
    this.#live = text;
    this.#draw();
  }

  markdown(text: string): string {
    return drawMarkdown(text, this.paint, this.#columns);
  }

  /** Lines that were pasted together come as one. */
  async nextLine(): Promise<string | undefined> {
    if (!this.#editor && !this.#hasEnded) this.#listen();
    if (this.#typed.length === 0 && !this.#hasEnded) {
      await new Promise<void>((resolve) => {
        this.#onInput = resolve;
      });
    }
    return this.#typed.length > 0 ? this.#typed.splice(0).join('\n') : undefined;
  }

  async lend<Result>(work: () => Promise<Result>): Promise<Result> {
    this.close();
    const held: string[] = [];
    this.#held = held;
    try {
      return await work();
    } finally {
      this.#held = undefined;
      for (const text of held) this.print(text);
    }
  }

  close(): void {
    this.#erase();
    const editor = this.#editor;
    this.#editor = undefined;
    editor?.close();
  }

  get #columns(): number {
    return this.#output.columns || 80;
  }

  #listen(): void {
    const editor = createInterface({ input: process.stdin, output: this.#output, history: this.#history });
    this.#editor = editor;
    editor.on('line', (line) => {
      this.#typed.push(line);
      this.#onInput();
      this.#draw();
    });
    editor.on('SIGINT', () => {
      if (!editor.line) return void process.kill(process.pid, 'SIGINT');
      editor.write('', { ctrl: true, name: 'e' });
      editor.write('', { ctrl: true, name: 'u' });
    });
    editor.on('close', () => {
      if (this.#editor !== editor) return;
      this.close();
      this.#hasEnded = true;
      this.#onInput();
    });
    this.#draw();
  }

  #erase(): number {
    if (!this.#editor) return 0;
    const { rows } = this.#editor.getCursorPos();
    this.#output.moveCursor(0, -rows);
    this.#output.cursorTo(0);
    this.#output.clearScreenDown();
    return rows;
  }

  #draw(): void {
    this.#editor?.setPrompt([...this.#fittingLines(), this.paint('cyan', '> ')].join('\n'));
    this.#editor?.prompt(true);
  }

  /** What scrolls off the top can never be erased, so only the last lines show. */
  #fittingLines(): string[] {
    const lines = this.#live ? this.#live.split('\n') : [];
    let freeRows = (this.#output.rows || 24) - 3;
    const tooHigh = lines.findLastIndex((line) => {
      freeRows -= Math.ceil(stringWidth(line) / this.#columns) || 1;
      return freeRows < 0;
    });
    return lines.slice(tooHigh + 1);
  }
}
