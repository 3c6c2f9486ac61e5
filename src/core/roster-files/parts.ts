import { knowledgePart } from '../knowledge/roster-part.ts';
import { toolsPart } from '../outside-tools/roster-part.ts';
import { schedulesPart, webhooksPart } from '../schedules/roster-parts.ts';
import type { RosterPart } from './part.ts';

/** In the order in which they are planned and written. */
export const ROSTER_PARTS: RosterPart[] = [knowledgePart, schedulesPart, webhooksPart, toolsPart];
