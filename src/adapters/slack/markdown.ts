/** Text on its way to Slack, which draws Markdown itself. What is left to do is to make it harmless. */

const WORD_JOINER = '\u2060';
const PING_OPENER = /<(?=@|#[cdg]|!(?:here|channel|everyone|group|subteam|date))/gi;
const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})/;
const HAZARD = /!\[|@(?:here|channel|everyone)/i;
const INLINE = new RegExp(
  [
    /\\[\\`]/, // An escaped backtick opens no code.
    /(?<!`)(?<ticks>`+)(?!`).*?(?<!`)\k<ticks>(?!`)/,
    /(?<image>(?<!!)!(?=\[[^\]]{0,300}\]\())/,
    /(?<sign>!(?=\[)|(?<!\w)@(?=(?:here|channel|everyone)\b))/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gis',
);
/** An ending that the next few characters could turn into a ping, an image or an emoji. */
const UNSETTLED_END = /(?:<[!#]?[a-z]{0,8}|<?@[a-z]{0,8}|!|[\ud800-\udbff])$/i;
const LONGEST_UNSETTLED_END = 10;

/** For `mrkdwn`, where these three are markup. */
export const escapeMrkdwn = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Applies to code too, so that no difference between Slack's idea of code and ours can let a ping through. */
export const defusePings = (text: string): string => text.replace(PING_OPENER, '&lt;');

/** An image becomes a link, and a bare broadcast name is broken invisibly. Code stays as it is. */
function defuseProse(line: string): string {
  if (!HAZARD.test(line)) return line;
  return line.replace(INLINE, (match, _ticks, image, sign) => (image ? '' : sign ? match + WORD_JOINER : match));
}

function defuseOutsideFences(markdown: string): string {
  let open: { indent: string; marks: string } | undefined;
  const lines = markdown.split('\n').map((line) => {
    // A fence inside a list item ends with that item.
    if (open && line.trim() && !line.startsWith(open.indent)) open = undefined;
    const [, indent = '', marks] = FENCE.exec(line) ?? [];
    if (open) {
      if (marks?.startsWith(open.marks) && line.trim() === marks) open = undefined;
      return line;
    }
    if (marks) open = { indent, marks };
    return defuseProse(line);
  });
  return lines.join('\n');
}

/** The part of a growing text whose rendering nothing that follows can change. */
function settledPart(markdown: string): string {
  const lastLineStart = markdown.lastIndexOf('\n') + 1;
  const hazardAt = markdown.slice(lastLineStart).search(HAZARD);
  // Only the whole line tells whether a hazard is in code. Its first character is cut below, with any `<` before it.
  const text = hazardAt < 0 ? markdown : markdown.slice(0, lastLineStart + hazardAt + 1);
  const unsettled = UNSETTLED_END.exec(text.slice(-LONGEST_UNSETTLED_END))?.[0] ?? '';
  return text.slice(0, text.length - unsettled.length);
}

export function renderMarkdown(markdown: string, isGrowing: boolean): string {
  const text = isGrowing ? settledPart(markdown) : markdown;
  return defusePings(HAZARD.test(text) ? defuseOutsideFences(text) : text);
}
