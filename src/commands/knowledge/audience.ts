import type { Audience } from '../../core/access/audience.ts';
import { describeAudience } from '../agents/audience.ts';
import type { Call } from '../operation.ts';

/** Says where as well as who, since channels alone keep nobody from asking in private. */
export async function describeReach(call: Call, audience: Audience): Promise<string> {
  const { roles, people, channels } = audience;
  const described = await describeAudience(call, audience);
  if (channels.length > 0) return `${described} and in direct messages`;
  return roles.length + people.length > 0 ? `${described}, in direct messages only` : described;
}
