import type { Operation } from '../operation.ts';
import { callOperations } from './calls.ts';
import { meetingOperations } from './meetings.ts';
import { voicesOperation } from './voices.ts';

export const voiceOperations: Operation[] = [...callOperations, ...meetingOperations, voicesOperation];
