import type { Operation } from '../operation.ts';

export const voiceOperations: Operation[] = [];
