import type { Operation } from '../operation.ts';

export const toolOperations: Operation[] = [];
