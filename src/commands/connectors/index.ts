import type { Operation } from '../operation.ts';
import { directMessageOperation } from './direct-message.ts';
import { grantOperations } from './grants.ts';

export const connectorOperations: Operation[] = [...grantOperations, directMessageOperation];
