import type { Operation } from '../operation.ts';

export const knowledgeOperations: Operation[] = [];
