import { countFiringsSince, hasFiring, lockAutomation } from '../../store/queries/schedules.ts';
import type { AutomationRow } from '../../store/schema/schedules.ts';
import type { Core } from '../core.ts';
import { CrewcallError } from '../errors.ts';
import { agentOf } from './automation.ts';
import { announce, newFiring, storeFiring } from './fire.ts';
import { MINUTE_MS } from './wall-clock.ts';

export interface Receipt {
  id: string;
  isRedelivery: boolean;
}

const unavailable = (message: string): CrewcallError => new CrewcallError('AGENT_NOT_AVAILABLE', message);

/** Stores a delivery whose signature has been checked. What is refused leaves no trace, so it can be sent again. */
export async function acceptDelivery(
  core: Core,
  webhook: AutomationRow,
  deliveryId: string,
  data: string,
): Promise<Receipt> {
  const workspace = await core.workspaces.get(webhook.workspaceId);
  const firing = newFiring(webhook, deliveryId, Date.now());
  const { name } = webhook.definition;
  const { requestsPerMinute } = core.limits;
  const outcome = await core.store.write(async (tx) => {
    const automation = await lockAutomation(tx, webhook.id);
    if (automation?.deletedAt !== null) throw new CrewcallError('NOT_FOUND', 'This webhook has been deleted.');
    if (await hasFiring(tx, firing.id)) return 'known';
    if (automation.pausedBecause !== null) {
      throw unavailable(`This webhook is paused. An admin can run /crew events resume ${name}.`);
    }
    const agent = agentOf(workspace, automation);
    if (!agent?.active) throw unavailable(`No agent that is switched on has the trigger #${name}.`);
    if ((await countFiringsSince(tx, webhook.id, firing.at - MINUTE_MS)) >= requestsPerMinute) {
      const message = `This webhook has reached its limit of ${requestsPerMinute} requests a minute. Send it again later.`;
      throw new CrewcallError('LIMIT_EXCEEDED', message);
    }
    return storeFiring(core, tx, { workspace, automation, agent, firing, data });
  });
  if (outcome !== 'known') announce(core, outcome);
  return { id: firing.id, isRedelivery: outcome === 'known' };
}
