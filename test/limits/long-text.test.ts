import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import * as discord from '../../src/adapters/discord/markdown.ts';
import * as slack from '../../src/adapters/slack/markdown.ts';
import * as teams from '../../src/adapters/teams/markdown.ts';
import { drawMarkdown } from '../../src/adapters/terminal/markdown.ts';
import { parseLine } from '../../src/commands/line/parse.ts';
import type { Operation } from '../../src/commands/operation.ts';
import { cutAt, lengthThatFits } from '../../src/core/util/split.ts';
import { triggerTokens } from '../../src/core/workspace/agents/match.ts';

const UNITS = ['@', '`', '`a', '[', '[a](', '![', '<', '<b>', '|', '|\n', '\n', '>', '- ', '*a ', '_a', '"a '];

const RENDERERS = {
  Slack: (text) => slack.renderMarkdown(text, false),
  Teams: teams.renderMarkdown,
  Discord: discord.renderMarkdown,
  'the terminal': (text) => drawMarkdown(text, (_, painted) => painted, 80),
};

const takesText = { input: z.object({ text: z.string() }), line: { rest: 'text' } } as unknown as Operation;

describe.each(UNITS)('100,000 characters of %j', (unit) => {
  const text = `first\n\n${unit.repeat(99_980 / unit.length)}x\n\nlast`;

  it.each(Object.entries(RENDERERS))('keep the words around them in %s', (_, render) => {
    expect(render(text)).toMatch(/first.*last/s);
  });

  it('hide no trigger before them, and make none', () => {
    expect(triggerTokens(`@rhonda ${text}`)).toEqual([{ text: '@rhonda', index: 0 }]);
  });

  it('split into parts that fit, with nothing lost', () => {
    const parts: string[] = [];
    for (let tail = text; tail; ) {
      const cut = cutAt(
        tail,
        lengthThatFits(tail, 2000, (part) => part.length),
      );
      parts.push(cut.head);
      tail = cut.tail;
    }
    expect(Math.max(...parts.map((part) => part.length))).toBeLessThanOrEqual(2000);
    expect(parts.join('')).toBe(text);
  });

  it('reach a command whole', () => {
    expect(parseLine(takesText, text)).toEqual({ text });
  });
});

it('formats the whole of a very long paragraph', () => {
  const html = teams.renderMarkdown('Order **oak** now. '.repeat(2000));
  expect(html.match(/<strong>oak<\/strong>/g)).toHaveLength(2000);
});

it('keeps a tag as text where it lies too deep to be read', () => {
  expect(teams.renderMarkdown(`${'>'.repeat(50)} <img src=x>`)).toContain('&lt;img src=x&gt;');
});

it('keeps every line of a very long list item, and still knows an underlined heading', () => {
  const html = teams.renderMarkdown(`- Cuts\n${'  x\n'.repeat(25_000)}\nTotal\n=====`);
  expect(html.match(/\bx\b/g)).toHaveLength(25_000);
  expect(html).not.toContain('=====');
});
