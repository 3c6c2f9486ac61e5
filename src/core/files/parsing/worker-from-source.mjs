// A thread does not inherit its parent's TypeScript loader. The bundle has no need of this.
import { register } from 'tsx/esm/api';

register();
await import('./worker.ts');
