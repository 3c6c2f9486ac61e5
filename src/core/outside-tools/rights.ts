import { admits, mayBeHeard } from '../access/audience.ts';
import type { Asker } from '../access/eligibility.ts';
import type { Agent } from '../agents/definition.ts';
import { fold } from '../text.ts';
import { isPersonal, type ToolSource } from './source.ts';

export const notHere = ({ name }: ToolSource): string =>
  `${name} cannot be used where others can read. Offer to go on in a direct message.`;

/** The agent's servers and HTTP tools that are on and that the asker may use. */
export function sourcesFor(asker: Asker, agent: Agent): ToolSource[] {
  return agent.tools.flatMap(({ name, enabled }) => {
    const source = enabled && asker.workspace.toolSources.get(fold(name));
    return source && !source.definition.disabled && admits(source.definition.audience, asker) ? source : [];
  });
}

/** What a person's own account returns is theirs, even when everyone may use the server. */
export function mayBeUsedHere(source: ToolSource, { actor, address }: Asker): boolean {
  const { audience } = source.definition;
  if (isPersonal(source) && !address.isDirect && !audience.channels.includes(address.channel)) return false;
  return mayBeHeard(audience, actor, address);
}
