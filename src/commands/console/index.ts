import type { Operation } from '../operation.ts';

export const consoleOperations: Operation[] = [];
