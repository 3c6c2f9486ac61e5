import { type Core, surfaceOf } from '../core.ts';
import type { Address } from '../ports/inbound.ts';
import type { Readership } from '../ports/surface.ts';

/** What decides whether knowledge and memory may be used in a conversation. */
export type Room = Pick<Readership, 'isSharedOutside' | 'isPrivateThread'>;

/** A channel that the platform will not describe counts as shared. */
export async function roomAt(core: Core, address: Address): Promise<Room> {
  if (address.isDirect) return { isSharedOutside: false };
  try {
    return await surfaceOf(core, address.platform).describeChannel(address);
  } catch (error) {
    core.log.warn({ err: error }, 'Could not tell who is in a channel; keeping knowledge and memory out of it');
    return { isSharedOutside: true };
  }
}
