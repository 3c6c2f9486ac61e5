import type { Operation } from '../operation.ts';
import { signInOperations } from './sign-in.ts';
import { tokenOperations } from './tokens.ts';

export const consoleOperations: Operation[] = [...signInOperations, ...tokenOperations];
