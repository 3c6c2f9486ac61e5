import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderMarkdown } from '../../src/adapters/slack/markdown.ts';
import { fromMrkdwn } from '../../src/adapters/slack/mrkdwn.ts';

const bot = { team: 'T1', teamName: 'Acme', user: 'UBOT', name: 'crewcall' };

describe('text from Slack', () => {
  it.each([
    ['<@UBOT> /estimate 2 &lt; 3 &amp;amp; 4', '/estimate 2 < 3 &amp; 4', true],
    ['<@UBOT|crewcall>/estimate doors', '/estimate doors', true],
    ['thanks <@UBOT> for that', 'thanks for that', true],
    ['hi,<@UBOT> there', 'hi, there', true],
    ['upgrade <@UBOT>/widgets today', 'upgrade @crewcall/widgets today', false],
    ['type `<@UBOT> help`', 'type `@crewcall help`', false],
    ['&lt;@UBOT&gt; typed out', '<@UBOT> typed out', false],
    ['<mailto:sales@rhonda.example|sales@rhonda.example>', 'sales@rhonda.example', false],
    [
      'see <http://notes.md|notes.md> and <https://a.example/?a=1&amp;b=2>',
      'see notes.md and https://a.example/?a=1&b=2',
      false,
    ],
    ['<https://a.example/x_(y)|ask [@rhonda]>', '[ask \\[@rhonda\\]](https://a.example/x_%28y%29)', false],
    ['run ```@rhonda\nnow``` please', 'run \n```\n@rhonda\nnow\n```\n please', false],
    ['&gt; old news\n@rhonda still true?', '> old news\n\n@rhonda still true?', false],
    ['due <!date^1392734382^{date}|Feb 18>', 'due Feb 18', false],
  ])('reads %j', (mrkdwn, text, callsBot) => {
    expect(fromMrkdwn(mrkdwn, bot)).toMatchObject({ text, callsBot, mentions: [] });
  });

  it('lists real people, channels and groups with the text that stands for each', () => {
    const { text, mentions } = fromMrkdwn('<@U1|rhonda> <#C1|procurer> <#C2|> <!subteam^S1|@ops> <!here>', bot);
    expect(mentions.map(({ kind, id }) => `${kind} ${id}`)).toEqual([
      'person U1',
      'channel C1',
      'channel C2',
      'group S1',
      'group here',
    ]);
    expect(text).toBe(mentions.map((mention) => mention.text).join(' '));
  });
});

describe("a model's text", () => {
  it.each([
    ['<!channel> <@U1> <!subteam^S1> `<!here>`', '&lt;!channel> &lt;@U1> &lt;!subteam^S1> `&lt;!here>`'],
    ['tell @everyone', 'tell @\u2060everyone'],
    ['![chart](https://a.example/?secret) and ![ref]', '[chart](https://a.example/?secret) and !\u2060[ref]'],
    ['- item\n  ```\n  vec![1]\n![a](b)', '- item\n  ```\n  vec![1]\n[a](b)'],
    ['\\`![a](b)`', '\\`[a](b)`'],
  ])('cannot ping or load an image: %j', (markdown, rendered) => {
    expect(renderMarkdown(markdown, false)).toBe(rendered);
  });

  it('is otherwise left as it is', () => {
    const markdown =
      '# A & B < C!\n| a | b |\n|-|-|\n[x](https://a.example/?a=1&b=2) me@here.example `vec![1]`\n```html\n<!DOCTYPE html>\n@channel.route ![a](b)\n```';
    expect(renderMarkdown(markdown, false)).toBe(markdown);
  });

  it('only ever grows while it streams, wherever it is cut', () => {
    const pieces = [
      '<',
      '!',
      '@',
      '#',
      'C1',
      'here',
      'every',
      'one',
      'subteam',
      '>',
      '[',
      ']',
      '(',
      ')',
      '`',
      '```',
      '\n',
      ' ',
      'a',
      '\\',
      '😀',
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((parts) => parts.join(''));
    const property = fc.property(texts, (markdown) => {
      const whole = renderMarkdown(markdown, false);
      let sent = '';
      for (let length = 0; length <= markdown.length; length++) {
        const next = renderMarkdown(markdown.slice(0, length), true);
        if (!next.startsWith(sent) || /[\ud800-\udbff]$/.test(next)) return false;
        sent = next;
      }
      return whole.startsWith(sent) && !/<(@|!here|!everyone|!subteam)/.test(whole);
    });
    expect(fc.check(property, { seed: 7, numRuns: 3000 }).counterexample).toBeNull();
  });
});
