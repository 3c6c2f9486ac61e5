/** The form in which names and triggers are compared. */
export const fold = (text: string): string => text.normalize('NFC').toLowerCase();

/** The first `length` UTF-16 units, less one where that would split a character. */
export function headOf(text: string, length: number): string {
  return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
}

export const clip = (text: string, length: number): string =>
  text.length <= length ? text : `${headOf(text, length - 1)}…`;

export const oneLine = (text: string, length: number): string =>
  clip(
    headOf(text, length * 4)
      .replace(/\s{2,}|[^\S ]/g, ' ')
      .trim(),
    length,
  );

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** One page of a long text, counted from 1, and how many there are. No character is split between two. */
export function pageOfText(text: string, page: number, pageChars: number): { text: string; pages: number } {
  const [start, end] = [page - 1, page].map((pages) => headOf(text, pages * pageChars).length);
  return { text: text.slice(start, end), pages: Math.max(1, Math.ceil(text.length / pageChars)) };
}
