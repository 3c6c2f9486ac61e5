import type { Operation } from '../operation.ts';
import { formOperations } from './forms.ts';
import { oneLineOperations } from './one-liners.ts';
import { viewOperations } from './show.ts';

export const skillOperations: Operation[] = [...viewOperations, ...formOperations, ...oneLineOperations];
