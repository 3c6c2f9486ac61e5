import { createInterface } from 'node:readline';
import { type Paint, paintFor } from './text.ts';

/** Where a conversation is shown and typed. All text given to it has been made inert. */
export interface Screen {
  /** A person is there: text can be redrawn in place, and they can type at any time. */
  isLive: boolean;
  paint: Paint;
  /** Adds lines that stay. */
  print(text: string): void;
  /** Replaces what is shown below them. Does nothing unless `isLive`. */
  setLive(text: string): void;
  markdown(text: string): string;
  /** How much of a growing Markdown text can be printed for good. */
  settledLength(text: string): number;
  /** Undefined at the end of input. */
  nextLine(): Promise<string | undefined>;
  /** Hands the terminal to `work`, for its own prompts. */
  lend<Result>(work: () => Promise<Result>): Promise<Result>;
  close(): void;
}

/** For pipes and logs: it only ever appends. */
function plainScreen(output: NodeJS.WriteStream): Screen {
  let lines: AsyncIterator<string, undefined> | undefined;
  return {
    isLive: false,
    paint: paintFor(output),
    print: (text) => void output.write(`${text}\n`),
    setLive() {},
    markdown: (text) => text,
    settledLength: (text) => text.lastIndexOf('\n') + 1,
    async nextLine() {
      lines ??= createInterface({ input: process.stdin, crlfDelay: Infinity })[Symbol.asyncIterator]();
      return (await lines.next()).value;
    },
    lend: (work) => work(),
    close() {},
  };
}

export const isAttended = (output: NodeJS.WriteStream): boolean =>
  Boolean(process.stdin.isTTY && output.isTTY) && process.env.TERM !== 'dumb';

export async function openScreen(output: NodeJS.WriteStream): Promise<Screen> {
  return isAttended(output) ? new (await import('./live-screen.ts')).LiveScreen(output) : plainScreen(output);
}
