import { familyOf } from '../commands/catalog.ts';
import { operations } from '../commands/index.ts';
import { print } from './exit.ts';
import { SUBCOMMANDS } from './subcommands.ts';

export function listing(entries: [name: string, summary: string][]): string {
  const width = Math.max(...entries.map(([name]) => name.length));
  return entries.map(([name, summary]) => `  ${name.padEnd(width)}  ${summary}`).join('\n');
}

export function printOverview(): void {
  const families = new Map<string, string>();
  for (const operation of operations) {
    const family = familyOf(operation);
    if (operation.isForButtons || SUBCOMMANDS.has(family) || families.has(family) || family === 'help') continue;
    families.set(family, operation.summary);
  }
  print(`Usage: crewcall [command] [options]

Without a command, it serves if a chat platform is set up, and otherwise opens the chat.

Commands:
${listing([...SUBCOMMANDS].map(([name, [summary]]) => [name, summary]))}

Operations, the same as /crew in chat. Each takes --json and --workspace:
${listing([...families])}

crewcall <command> --help tells more.`);
}
