import { type Audience, namesPeople } from '../../core/access/audience.ts';
import { describeAudience } from '../agents/audience.ts';
import type { Call } from '../operation.ts';

/** Says where as well as who, since naming people also keeps a folder out of channels. */
export async function describeReach(call: Call, audience: Audience): Promise<string> {
  const described = await describeAudience(call, audience);
  if (!namesPeople(audience)) return described;
  return audience.channels.length > 0 ? `${described} and in direct messages` : `${described}, in direct messages only`;
}
