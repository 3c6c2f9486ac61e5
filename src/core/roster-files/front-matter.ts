import { parseDocument, stringify } from 'yaml';
import type { Audience } from '../access/audience.ts';
import { type Problem } from '../agents/problems.ts';
import { type Fields, isFields, keyOf } from '../agents/typed-input.ts';
import { messageOf } from '../errors.ts';
import { decodeText } from '../files/decode.ts';

const OPENING = /^\s*---+[ \t]*\n/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
/** A key at the margin, and everything up to the next one. */
const ENTRY = /^([\p{L}_][\p{L}\p{N}_ -]*):(?=[\s@#/])(.*(?:\n(?![\p{L}_"']).*)*)/gmu;
const COMMENT = /^[ \t]*#.*|[ \t]#(?:[ \t].*)?$/gm;
/** How a value starts when it is more than plain words. `[beta] Does things` is plain words. */
const STRUCTURED = /^(?:$|["'|>{&*!]|#(?:\s|$)|(?:null|~)$|\[(?![^\]"'[]*\][ \t]*[^\s#]))/;
const QUOTED_OR_TRIGGER = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?<=[[,]\s{0,80}|[:-][ \t]{1,80})([@#][^\s,\]}]+)/g;
/** YAML takes a cron line that starts with a star for an alias. */
const STARRED_CRON = /(?<=[-:,] {1,80}|\[)\*(?:\/\d+)?(?: +[\w*/-]+(?:,[\w*/-]+)*){4}(?= *(?:$|[,\]}#]))/m;

/** Keys whose values hold `@` and `#` as text, where YAML would see an error or a comment. */
const WITH_TRIGGERS = new Set(['triggers', 'audience']);
const WORDY = new Set([...WITH_TRIGGERS, 'name', 'description', 'routingdescription', 'instructions', 'category']);

/** Adds the quotes that people leave out. Lines stay where they were, so that errors point to the right one. */
function withQuotes(entry: string, key: string, value: string): string {
  if (keyOf(key) === 'schedules' && STARRED_CRON.test(entry))
    return entry.replace(new RegExp(STARRED_CRON, 'gm'), '"$&"');
  const [firstLine = '', ...furtherLines] = value.split('\n');
  const first = firstLine.trim();
  const lineEnds = '\n'.repeat(furtherLines.length);
  if (STRUCTURED.test(first)) {
    if (!WITH_TRIGGERS.has(keyOf(key)) || /^[|>]/.test(first)) return entry;
    if (/^\s*\n[ \t]+#[\p{L}\p{N}].*\s*$/u.test(value)) return `${key}: ${JSON.stringify(value.trim())}${lineEnds}`;
    if (/^["'].*["']\s*,/.test(first)) return [`${key}: [${first.replace(COMMENT, '')}]`, ...furtherLines].join('\n');
    return `${key}:${value}`.replace(QUOTED_OR_TRIGGER, (all, bare?: string) => (bare ? JSON.stringify(bare) : all));
  }
  const lines = `=${value}`.replace(COMMENT, '').slice(1).split('\n');
  if (!WORDY.has(keyOf(key)) && !/^[@`[]|: /.test(lines[0]?.trim() ?? '')) return entry;
  const words = lines.map((line) => line.trim()).filter(Boolean);
  return `${key}: ${JSON.stringify(words.join(' '))}${lineEnds}`;
}

/** Discord's ids are too long for a number. */
const keepLongIds = (_key: unknown, value: unknown): unknown =>
  typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value);

/** `firstLine` is where the YAML starts in its file. */
export function readYaml(typed: string, firstLine = 1): { fields?: Fields; problems: Problem[] } {
  const source = typed.replace(/^[\t\u00a0]+/gm, (indent) => '  '.repeat(indent.length)).replace(ENTRY, withQuotes);
  const document = parseDocument(source, { intAsBigInt: true, prettyErrors: false, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) {
    // The parser notices an unclosed quote or bracket only further down.
    const broken = [...source.matchAll(ENTRY)].find(([entry]) => parseDocument(entry).errors.length > 0);
    const line = firstLine + source.slice(0, broken?.index ?? error.pos[0]).split('\n').length - 1;
    return {
      problems: [{ field: broken?.[1], message: `From line ${line}, this is not valid YAML: ${error.message}.` }],
    };
  }
  try {
    const fields: unknown = document.toJS({ reviver: keepLongIds }) ?? {};
    return isFields(fields) ? { fields, problems: [] } : { problems: [{ message: 'Expected lines of "key: value".' }] };
  } catch (cause) {
    return { problems: [{ message: `This is not valid YAML: ${messageOf(cause)}. Put the value in quotes.` }] };
  }
}

export const NOT_TEXT: Problem = { message: 'This is not a text file. Save it as plain text (UTF-8).' };

export interface Markdown {
  /** The front matter. Absent when there are problems. */
  fields?: Fields;
  body: string;
  problems: Problem[];
}

export async function readMarkdown(bytes: Uint8Array): Promise<Markdown> {
  const text = await decodeText(bytes);
  if (text === undefined) return { body: '', problems: [NOT_TEXT] };
  const opening = OPENING.exec(text)?.[0];
  const rest = text.slice(opening?.length);
  const closing = opening && CLOSING.exec(rest);
  if (!opening || !closing) {
    const message = opening
      ? 'The front matter never ends. Add a line of --- after its last field.'
      : 'There is no front matter. Start the file with a line of ---, then fields such as "name: …", then --- again.';
    return { body: '', problems: [{ message }] };
  }
  const body = rest.slice(closing.index + closing[0].length).trim();
  return { body, ...readYaml(rest.slice(0, closing.index), opening.split('\n').length) };
}

export function writeAudience(audience: Audience): Fields | 'everyone' {
  const lists = Object.entries(audience).filter(([, list]) => list.length > 0);
  return lists.length > 0 ? Object.fromEntries(lists) : 'everyone';
}

/** Values of several lines are written in quotes, so that none of their lines can be taken for anything else. */
export const writeYaml = (fields: Fields): string =>
  stringify(fields, { lineWidth: 0, aliasDuplicateObjects: false, blockQuote: false, doubleQuotedAsJSON: true });

export const writeMarkdown = (fields: Fields, body: string): string =>
  `---\n${writeYaml(fields)}---\n${body && `\n${body}\n`}`;
