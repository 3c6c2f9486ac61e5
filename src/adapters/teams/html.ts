import { DomUtils, parseDocument } from 'htmlparser2';
import type { Quote } from '../../core/ports/inbound.ts';

type Node = ReturnType<typeof parseDocument>['children'][number];
type Element = Extract<Node, { attribs: unknown }>;

const SCHEMA = 'http://schema.skype.com/';
/** Deeper than anyone formats a message, and well short of the call stack's limit. */
const MAX_DEPTH = 200;

/** Whether the HTML copy of a message holds something that its plain text leaves out. */
export const isRich = (html: string): boolean => /<(a|blockquote|code|codeblock|pre|li|table)[\s>]/.test(html);

export interface RichText {
  markdown: string;
  quotes: Quote[];
}

/** Reads a message's HTML copy. `onMention` gets a mention's index among the entities, and gives its text. */
export function readHtml(html: string, onMention: (index: number, name: string) => string): RichText {
  const quotes: Quote[] = [];

  function readAll(nodes: Node[], depth: number, isCode: boolean): string {
    if (depth > MAX_DEPTH) return ' [nested too deeply to read] ';
    return nodes
      .map((node) => {
        if ('attribs' in node) return readElement(node, depth + 1, isCode);
        const text = node.nodeType === 3 ? node.data : '';
        return isCode ? text : text.replace(/[\r\n]+/g, ' ');
      })
      .join('');
  }

  function readElement(element: Element, depth: number, isCode: boolean): string {
    const { name, attribs, children } = element;
    const inner = (nodes = children): string => readAll(nodes, depth, isCode || name === 'pre' || name === 'code');
    if (attribs.itemtype === `${SCHEMA}Mention`) return onMention(Number(attribs.itemid), inner());
    if (name === 'at') return onMention(Number(attribs.id ?? 0), inner());
    if (attribs.itemtype === `${SCHEMA}Forward`) {
      quotes.push({ kind: 'forward', text: inner().trim() });
      return '';
    }
    if (attribs.itemtype === `${SCHEMA}Reply`) {
      const author = DomUtils.findOne((child) => child.attribs.itemprop === 'mri', children, false);
      const text = inner(children.filter((child) => child !== author)).trim();
      quotes.push({ kind: 'quote', text, author: author ? inner([author]) : undefined, mayBeCut: true });
      return '';
    }
    if (name === 'br') return '\n';
    if (isCode) return inner();
    switch (name) {
      case 'pre':
      case 'codeblock':
        return `\n${fenced(readAll(children, depth, true), '\n')}\n`;
      case 'code':
        return fenced(inner(), '');
      case 'a': {
        const label = inner();
        return !attribs.href || attribs.href === label ? label : `[${label}](${attribs.href})`;
      }
      case 'blockquote':
        return `\n${inner().trim().replace(/^/gm, '> ')}\n\n`;
      case 'li': {
        const isNumbered = element.parent !== null && 'name' in element.parent && element.parent.name === 'ol';
        return `${isNumbered ? '1.' : '-'} ${inner().trim().replaceAll('\n', '\n   ')}\n`;
      }
      case 'td':
      case 'th':
        return `| ${inner().trim()} `;
      case 'img':
      case 'emoji':
        return name === 'emoji' || attribs.itemtype === `${SCHEMA}Emoji` ? (attribs.alt ?? '') : '';
      default:
        return /^(p|div|tr|h\d)$/.test(name) ? `${inner()}\n` : /^[ou]l$/.test(name) ? `\n${inner()}` : inner();
    }
  }

  return { markdown: readAll(parseDocument(html).children, 0, false), quotes };
}

/** Code between enough backticks that none of its own can close it. */
function fenced(code: string, gap: '' | '\n'): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 0);
  const fence = '`'.repeat(Math.max(longest + 1, gap ? 3 : 1));
  const padding = gap || (longest > 0 ? ' ' : '');
  return `${fence}${padding}${code}${padding}${fence}`;
}
