import { styleText } from 'node:util';

/** Control characters, and the marks that reorder the text around them. */
const UNSAFE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that a terminal can only show, never obey. Everything from a model, a file or a person passes through it. */
export const inert = (text: string): string => text.replaceAll('\r', '').replace(UNSAFE, '\ufffd');

/** JSON that is just as safe to show, and still holds the exact text. */
export const inertJson = (value: unknown): string =>
  JSON.stringify(value, undefined, 2).replace(
    UNSAFE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export type Style = 'bold' | 'dim' | 'italic' | 'cyan' | 'green' | 'yellow' | 'red';

export type Paint = (style: Style, text: string) => string;

export const paintFor = (stream: NodeJS.WriteStream): Paint =>
  stream.isTTY && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : (_style, text) => text;

export const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ');
