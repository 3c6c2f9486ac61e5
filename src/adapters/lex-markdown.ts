import { Lexer, type Token, type Tokens, type TokensList } from 'marked';
import { breakBefore } from '../core/delivery/split.ts';

/** Deeper than anyone nests quotes, lists or emphasis, and well short of the call stack's limit. */
const MAX_DEPTH = 16;
/** Each unclosed mark is searched to its paragraph's end, so a longer paragraph is read in pieces of this size. */
const MAX_INLINE_CHARS = 4000;

const literal = (text: string): Tokens.Text => ({ type: 'text', raw: text, text });

/** Marked's lexer, with bounds that keep its time in step with the text's length. What lies too deep stays text. */
class BoundedLexer extends Lexer {
  #depth = 0;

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
