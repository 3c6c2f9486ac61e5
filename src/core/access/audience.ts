import { z } from 'zod';
import type { Address } from '../ports/inbound.ts';
import type { Actor } from './actor.ts';

const names = z.array(z.string().trim().min(1)).default([]);

/** `people` and `channels` hold the platforms' own ids. With all three lists empty, it is everyone. */
export const audienceSchema = z.strictObject({ roles: names, people: names, channels: names });

export type Audience = z.output<typeof audienceSchema>;

export function includesPerson({ roles, people }: Audience, actor: Actor): boolean {
  if (roles.length === 0 && people.length === 0) return true;
  return roles.includes(actor.role) || people.some((user) => actor.users.includes(user));
}

export const includesChannel = ({ channels }: Audience, address: Address): boolean =>
  channels.length === 0 || channels.includes(address.channel);

/** Whether what is kept to `audience` may be used where all who read `address` would hear it. */
export function mayBeHeard(audience: Audience, actor: Actor, address: Address): boolean {
  if (!includesPerson(audience, actor)) return false;
  const isEveryone = audience.roles.length + audience.people.length + audience.channels.length === 0;
  return isEveryone || address.isDirect || audience.channels.includes(address.channel);
}
