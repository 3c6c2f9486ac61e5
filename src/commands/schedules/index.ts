import type { Operation } from '../operation.ts';

export const scheduleOperations: Operation[] = [];
