import type { Core } from '../core/core.ts';
import type { Commands } from '../core/ports/commands.ts';
import { Catalog } from './catalog.ts';
import { helpOperation } from './help.ts';
import { homeCard } from './home.ts';
import { callOf } from './invoke.ts';
import type { Operation } from './operation.ts';
import { runLine, submitForm } from './runner.ts';
import { suggest } from './suggest.ts';

export { invoke, type Outcome } from './invoke.ts';

/** Everything that people can do, in the order that help lists it. */
export const operations: readonly Operation[] = [helpOperation(() => catalog)];

export const catalog: Catalog = new Catalog(operations);

export function createCommands(core: Core): Commands {
  return {
    has: (name) => catalog.family(name).length > 0,
    run: (caller, line) => runLine(core, catalog, caller, line),
    submit: (caller, action, values) => submitForm(core, catalog, caller, action, values),
    home: (caller) => homeCard(callOf(core, caller), catalog),
    suggest: async (caller, line) => suggest(callOf(core, caller), catalog, line),
  };
}
