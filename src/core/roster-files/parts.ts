import type { RosterPart } from './part.ts';

/** In the order in which they are planned and written. */
export const ROSTER_PARTS: RosterPart[] = [];
