import { findOffer, insertOffer } from '../../store/queries/inbox.ts';
import type { Tx } from '../../store/store.ts';
import type { Asker } from '../access/eligibility.ts';
import type { Agent } from '../agents/definition.ts';
import type { Core } from '../core.ts';
import { CrewcallError } from '../errors.ts';
import { newId } from '../ids.ts';
import type { Card } from '../ports/cards.ts';
import type { Caller } from '../ports/commands.ts';
import type { IncomingMessage } from '../ports/inbound.ts';
import { submitRequest } from './accept.ts';
import { messageKey } from './sessions.ts';

export function newOffer(
  { workspace, actor }: Asker,
  agent: Agent,
  message: IncomingMessage,
): { id: string; save: (tx: Tx) => Promise<void> } {
  const id = newId('o');
  const offer = {
    id,
    workspaceId: workspace.id,
    personId: actor.id,
    agentId: agent.id,
    message,
    createdAt: Date.now(),
  };
  return { id, save: (tx) => insertOffer(tx, offer) };
}

export const offerCard = (offerId: string, text: string): Card => [
  { type: 'text', text },
  { type: 'buttons', buttons: [{ label: 'Start', action: `start ${offerId}`, style: 'primary' }] },
];

/** Starts the offered run. A second click starts nothing more. */
export async function takeOffer(core: Core, caller: Caller, offerId: string): Promise<void> {
  const offer = await findOffer(core.store.db, caller.workspace.id, offerId);
  if (!offer) throw new CrewcallError('NOT_FOUND', 'That offer has expired. Ask for the run again.');
  if (offer.personId !== caller.actor.id) {
    throw new CrewcallError(
      'FORBIDDEN',
      'Only the person who asked can start this run. Start your own with /crew run.',
    );
  }
  const { message, agentId } = offer;
  await submitRequest(core, caller, message, { agentId }, messageKey(message.address, offer.id));
}
