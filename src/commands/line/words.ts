/** Chat clients curl quotes as people type, each language in its own way. */
const CLOSERS: Record<string, string> = {
  '"': '"”',
  "'": "'’",
  '“': '”"“',
  '”': '”"',
  '„': '“”"',
  '‘': "’'",
  '«': '»',
  '»': '«',
  '「': '」',
};

export interface Word {
  text: string;
  start: number;
  end: number;
  isQuoted: boolean;
}

function find(pattern: RegExp, line: string, from: number): number | undefined {
  pattern.lastIndex = from;
  return pattern.exec(line)?.index;
}

/** The next word or quoted phrase. A quote closes only at the end of a word, so apostrophes need no escape. */
export function wordAt(line: string, from: number): Word | undefined {
  const start = find(/\S/g, line, from);
  if (start === undefined) return undefined;
  const closers = CLOSERS[line.charAt(start)];
  const close = closers ? find(new RegExp(`[${closers}](?!\\S)`, 'g'), line, start + 1) : undefined;
  if (close !== undefined) return { text: line.slice(start + 1, close), start, end: close + 1, isQuoted: true };
  const end = find(/\s/g, line, start) ?? line.length;
  return { text: line.slice(start, end), start, end, isQuoted: false };
}

/** `text` as one word of a command line. */
export function quote(text: string): string {
  if (/^[\p{L}\p{N}@#/]\S*$/u.test(text)) return text;
  const forms = ['""', "''", '«»', '「」'].map(([open, close]) => `${open}${text}${close}`);
  return forms.find((form) => wordAt(form, 0)?.text === text) ?? `"${text}"`;
}
