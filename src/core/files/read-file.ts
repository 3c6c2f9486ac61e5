import { z } from 'zod';
import { headOf, oneLine, plural } from '../text.ts';
import { defineTool, type Tool, type ToolContext, type ToolOutcome } from '../tools/tool.ts';
import { unread } from './briefing.ts';
import { extractText } from './extract.ts';
import { resultChars } from './large-result.ts';
import type { FetchedFile } from './session-files.ts';
import { withFile } from './with-file.ts';

/** Leaves room for the line that says where to go on. */
const PART_SHARE = 0.8;
const MAX_MATCHES = 30;
const AROUND_CHARS = 150;

/** One part of a text, which ends on a whole line where it can, and says how to get the next. */
export function partOf(text: string, offset: number, maxChars: number): string {
  if (offset > 0 && offset >= text.length) return `The text ends at offset ${text.length}.`;
  const head = headOf(text.slice(offset), maxChars);
  if (offset + head.length === text.length) return head || '(no text)';
  const lineEnd = head.lastIndexOf('\n') + 1;
  const part = lineEnd > maxChars / 2 ? head.slice(0, lineEnd) : head;
  return `${part}\n[Of ${plural(text.length, 'character')}. Go on with "offset": ${offset + part.length}.]`;
}

function matchesIn(text: string, words: string, offset: number): string {
  const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'), 'giu');
  const lines: string[] = [];
  pattern.lastIndex = offset;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (lines.length === MAX_MATCHES)
      return `${lines.join('\n')}\n[There are more. Go on with "offset": ${match.index}.]`;
    const start = Math.max(0, match.index - AROUND_CHARS);
    pattern.lastIndex += AROUND_CHARS / 2;
    const place = /^\[((?:Page|Sheet) .*)\]/.exec(text.slice(markerBefore(text, match.index)))?.[1];
    const excerpt = oneLine(text.slice(start, match.index + words.length + AROUND_CHARS), 600);
    lines.push(`[${place ? `${place}, ` : ''}offset ${start}] ${excerpt}`);
  }
  return lines.join('\n') || `${JSON.stringify(words)} does not occur in it.`;
}

const markerBefore = (text: string, index: number): number =>
  Math.max(text.lastIndexOf('\n[Page ', index), text.lastIndexOf('\n[Sheet ', index)) + 1;

function show({ run }: ToolContext, file: FetchedFile): ToolOutcome {
  const media = run.viewer.admit(file);
  if (!('obstacle' in media)) return { text: `${JSON.stringify(file.name)} follows.`, media: [media] };
  if (file.facts.textBytes) return { text: `${media.obstacle} Its text can be read without "view".`, isError: true };
  return { ...unread(file.name, media.obstacle), isError: true };
}

export const readFileTool: Tool = defineTool({
  name: 'read_file',
  description: 'Reads a file as text, a part at a time, or shows you an image.',
  input: z.object({
    name: z.string(),
    offset: z.number().min(0).multipleOf(1).optional(),
    find: z.string().trim().max(200).optional().describe('Lists where these words occur'),
    view: z.boolean().optional().describe("Shows a PDF's pages, with their drawings"),
  }),
  run: ({ name, offset = 0, find, view }, context) =>
    withFile(context, name, async (file) => {
      const { stored } = file;
      if (stored?.facts.mediaType && (view || !stored.facts.textBytes)) return show(context, stored);
      if (view && !stored) return { text: 'Knowledge can be read only as text. Leave out "view".', isError: true };
      // A result is our own UTF-8, and its offsets have been given out.
      const text =
        stored?.origin === 'result'
          ? Buffer.from(file.bytes).toString()
          : (await extractText(context.core, file, context.signal)).text;
      const partChars = Math.floor(resultChars(context) * PART_SHARE);
      return { text: find ? matchesIn(text, find, offset) : partOf(text, offset, partChars) };
    }),
});
