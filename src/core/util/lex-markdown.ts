import { getDefaults, Lexer, type Token, Tokenizer, type Tokens, type TokensList } from 'marked';
import { breakBefore } from './split.ts';

/** Deeper than anyone nests quotes, lists or emphasis, and well short of the call stack's limit. */
const MAX_DEPTH = 16;
/** Each unclosed mark is searched to its paragraph's end, so a longer paragraph is read in pieces of this size. */
const MAX_INLINE_CHARS = 4000;
/** For one that is marked by a line of `=` or `-` below it. A longer one stays a paragraph. */
const MAX_HEADING_CHARS = 500;
/** How many times its own length a table may take if its head is repeated on each row, as on Discord. */
const MAX_TABLE_GROWTH = 50;
/** In all, for the addresses that links such as `[1]` take from a definition elsewhere in the text. */
const MAX_REFERENCED_CHARS = 200_000;

const literal = (text: string): Tokens.Text => ({ type: 'text', raw: text, text });

/** Leaves as text the two things that let a short text stand for a huge one. */
class BoundedTokenizer extends Tokenizer {
  #referencedChars = 0;

  override table(text: string): Tokens.Table | undefined {
    // Without this, every line of dashes would be read to the end of its block before it proved to be no table's.
    if (!/^.*\n[^\n|:]*[|:]/.test(text)) return undefined;
    const [raw = '', head = '', rule = '', body = ''] = this.rules.block.table.exec(text) ?? [];
    const rows = body.split('\n').length - 1;
    // Short rows are filled up with empty cells.
    const cells = rows * (rule.match(/-+/g)?.length ?? 0);
    if (cells <= raw.length && rows * head.length <= raw.length * MAX_TABLE_GROWTH) return super.table(text);
    // The lexer takes a token of any type from here.
    return { type: 'code', raw, text: raw.trimEnd() } as Token as Tokens.Table;
  }

  override lheading(text: string): Tokens.Heading | undefined {
    // Without this, each line of a long list item would be read to the item's end in search of an underline.
    return /\n {0,3}(?:=+|-+) *(?:\n|$)/.test(text.slice(0, MAX_HEADING_CHARS)) ? super.lheading(text) : undefined;
  }

  override reflink(...input: Parameters<Tokenizer['reflink']>): ReturnType<Tokenizer['reflink']> {
    if (this.#referencedChars > MAX_REFERENCED_CHARS) return undefined;
    const token = super.reflink(...input);
    if (token && 'href' in token) this.#referencedChars += token.href.length;
    return token;
  }
}

/** Marked's lexer, with bounds that keep its time in step with the text's length. What lies too deep stays text. */
class BoundedLexer extends Lexer {
  #depth = 0;

  constructor(options: Lexer['options'] = getDefaults()) {
    super({ ...options, tokenizer: new BoundedTokenizer() });
  }

  #deeper<Result>(lex: () => Result): Result {
    this.#depth++;
    const result = lex();
    this.#depth--;
    return result;
  }

  override blockTokens<List extends Token[]>(text: string, tokens?: List, isClipped?: boolean): List {
    const list: Token[] = tokens ?? [];
    if (this.#depth < MAX_DEPTH) this.#deeper(() => super.blockTokens(text, list, isClipped));
    else list.push({ type: 'paragraph', raw: text, text, tokens: [literal(text)] });
    return list as List;
  }

  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    if (this.#depth >= MAX_DEPTH) return tokens.concat(literal(text));
    for (let rest = text; rest; ) {
      const piece = rest.slice(0, MAX_INLINE_CHARS + 1);
      const length = piece.length > MAX_INLINE_CHARS ? breakBefore(piece, MAX_INLINE_CHARS, 1) : piece.length;
      this.#deeper(() => super.inlineTokens(piece.slice(0, length), tokens));
      rest = rest.slice(length);
    }
    return tokens;
  }
}

export const lexMarkdown = (markdown: string, options?: Lexer['options']): TokensList =>
  new BoundedLexer(options).lex(markdown);

export const lexInline = (markdown: string): Token[] => new BoundedLexer().inlineTokens(markdown);
