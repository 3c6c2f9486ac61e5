import { serve } from '../../server.ts';
import type { Define } from '../subcommands.ts';
import { runUntilStopped } from '../until-stopped.ts';

export const define: Define = (command) => command.action(() => runUntilStopped(serve));
