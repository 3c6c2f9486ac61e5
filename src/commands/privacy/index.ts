import type { Operation } from '../operation.ts';
import { eraseOperation } from './erase.ts';
import { retentionOperation } from './retention.ts';

export const privacyOperations: Operation[] = [retentionOperation, eraseOperation];
