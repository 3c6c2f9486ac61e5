import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderCard } from '../../src/adapters/discord/cards.ts';
import { renderMarkdown } from '../../src/adapters/discord/markdown.ts';
import type { Card } from '../../src/core/ports/cards.ts';
import { buttonsOf, checkMessage, textsOf } from '../stand-ins/discord/rules.ts';
import { FLAG } from '../stand-ins/discord/world.ts';

test.each([
  ['plain words, 5 * 3 & more', 'plain words, 5 * 3 & more'],
  ['__bold__, _slanted_ and snake_case_name', '**bold**, *slanted* and snake_case_name'],
  ['about ~5 to ~6, ~~gone~~', 'about ~5 to ~6, ~~gone~~'],
  ['#### Deep\n\nText\n\n---\n\nEnd', '### Deep\n\nText\n\n──────────\n\nEnd'],
  ['- [x] done\n- [ ] open\n  - inner', '- ✓ done\n- ○ open\n  - inner'],
  ['3. `one`\n4. two\n\n> said\n> twice', '3. `one`\n4. two\n\n> said\n> twice'],
  ['see https://example.com/a_b_c.', 'see <https://example.com/a_b_c>.'],
  [
    '[docs][1] ![chart](https://example.com/c.png)\n\n[1]: https://example.com',
    '[docs](<https://example.com>) [chart](<https://example.com/c.png>)\n\n\\[1\\] <https://example.com>',
  ],
  ['write to sales@example.com or [run](javascript:x)', 'write to sales@example.com or run (javascript:x)'],
  ['<@1> <@&2> <#3> `<@4>` a || b || c', '\\<@1> \\<@&2> \\<#3> `<@4>` a \\|\\| b \\|\\| c'],
  ['~~~js\nlet a = b < c;\n~~~', '```js\nlet a = b < c;\n```'],
  ['```\nstill open', '```\nstill open\n```'],
  ['````md\n```\n````', '```md\n``\u200b`\n```'],
  [
    '| Item | Cost |\n|---|--:|\n| **Door** | 90 |\n| Hinge | 1200 |',
    '```\nItem   Cost\n-----  ----\nDoor     90\nHinge  1200\n```',
  ],
  [
    '| Item | Source |\n|-|-|\n| Door | [list](https://example.com) |',
    '- **Item:** Door\n  **Source:** [list](<https://example.com>)',
  ],
])('%j is drawn as %j', (markdown, rendered) => {
  expect(renderMarkdown(markdown)).toBe(rendered);
});

test('no word is lost, whatever markup surrounds it', () => {
  const markup = fc.constantFrom(
    ' ',
    '\n',
    '\n\n',
    '**',
    '_',
    '`',
    '\n- ',
    '\n> ',
    '\n# ',
    '~~',
    '<',
    '>',
    '[',
    ']',
    '\n    ',
    '\n1. ',
  );
  const property = fc.property(fc.array(markup, { maxLength: 20 }), (marks) => {
    const rendered = renderMarkdown(marks.map((mark, n) => `${mark}w${n}x`).join(''));
    expect(rendered.match(/w\d+x/g) ?? []).toEqual(marks.map((_, n) => `w${n}x`));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

function drawn(card: Card) {
  const components = renderCard(card, '1');
  checkMessage({ components, flags: FLAG.componentsV2, allowed_mentions: { parse: [] } });
  return { text: textsOf(components).join('\n'), labels: buttonsOf(components).map(({ label }) => label) };
}

test("a card's text stays text", () => {
  expect(drawn([{ type: 'text', text: '# **a** [b](c) <@1>' }]).text).toBe('\\# \\*\\*a\\*\\* \\[b\\](c) \\<@1>');
});

test('a card with more rows than Discord can draw keeps every row and button', () => {
  const rows = Array.from({ length: 20 }, (_, n) => ({
    type: 'row' as const,
    title: `A${n}`,
    button: { label: 'Edit', action: 'x'.repeat(90) },
  }));
  expect(drawn(rows.slice(0, 2)).labels).toEqual(['Edit', 'Edit']);
  expect(drawn(rows).labels).toEqual(rows.map(({ title }) => `Edit ${title}`));
  expect(drawn(rows).text).toContain('A19');
});

test('an empty or overlong card is still one that Discord takes', () => {
  expect(drawn([]).text).toBe('…');
  const long = drawn([
    { type: 'text', text: '*😀'.repeat(3000) },
    { type: 'buttons', buttons: [{ label: 'Cancel', action: 'cancel' }] },
  ]);
  expect(long.labels).toEqual(['Cancel']);
});
