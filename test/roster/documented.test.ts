import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/package-path.ts';
import { startCrewcall } from '../support/crewcall.ts';

/** The code block on a page of the manual that holds `words`. */
function example(page: string, words: string) {
  const blocks = readFileSync(packagePath(`docs/${page}.md`), 'utf8').matchAll(/^```\w*\n([^]*?)^```/gm);
  return [...blocks].map(([, block]) => block).find((block) => block.includes(words))!;
}

it("applies the manual's example files as they are printed", async () => {
  const crewcall = await startCrewcall({ env: { SHOP_TOKEN: 'a token' } });
  await crewcall.apply({
    'agents/rhonda.md': example('agents', 'name: Rhonda'),
    'skills/pricing/SKILL.md': example('skills', 'name: pricing'),
    'knowledge/Pay/folder.yml': example('knowledge', 'Salaries'),
    'mcp.json': example('tools', 'mcpServers'),
  });
  const { roster, toolSources } = await crewcall.core.workspaces.get('default');
  expect(roster.byTrigger('#Procurer')).toMatchObject({ budgetUsd: 5, audience: { roles: ['admin', 'member'] } });
  expect([...toolSources.keys()].sort()).toEqual(['calendar', 'orders', 'shop', 'stock']);
});
