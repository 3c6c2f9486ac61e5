import type { Operation } from '../operation.ts';
import { eventOperations } from './events.ts';
import { readingOperations } from './manage.ts';
import { timedOperations } from './schedules.ts';

export const scheduleOperations: Operation[] = [...timedOperations, ...eventOperations, ...readingOperations()];
