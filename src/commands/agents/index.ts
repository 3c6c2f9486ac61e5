import type { Operation } from '../operation.ts';
import { deleteOperation } from './delete.ts';
import { formOperations } from './forms.ts';
import { oneLineOperations } from './one-liners.ts';
import { viewOperations } from './show.ts';

export const agentOperations: Operation[] = [
  ...viewOperations,
  ...formOperations,
  ...oneLineOperations,
  deleteOperation,
];
