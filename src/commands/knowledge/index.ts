import type { Operation } from '../operation.ts';
import { addOperation } from './add.ts';
import { changeOperations } from './change.ts';
import { memoryOperations } from './memory.ts';
import { viewOperations } from './show.ts';

export const knowledgeOperations: Operation[] = [
  ...viewOperations,
  addOperation,
  ...changeOperations,
  ...memoryOperations,
];
