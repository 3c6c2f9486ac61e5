import { Command } from 'commander';
import { VERSION } from '../package-path.ts';
import { print } from './exit.ts';
import { type Define, SUBCOMMANDS } from './subcommands.ts';

export async function execute(name: string, summary: string, define: Define, args: string[]): Promise<void> {
  const command = new Command(`crewcall ${name}`).description(summary);
  define(command.showHelpAfterError(`crewcall ${name} --help tells more.`));
  await command.parseAsync(args, { from: 'user' });
}

async function defaultSubcommand(): Promise<string[]> {
  const { slack, teams, discord } = (await import('../config.ts')).readConfig(process.env);
  return slack || teams || discord ? ['serve'] : ['chat', '--welcome'];
}

/** Finds the subcommand or operation that the arguments name, and runs it. */
export async function dispatch(args: string[]): Promise<void> {
  const nameAt = args.findIndex((arg, at) => !arg.startsWith('-') && args[at - 1] !== '--workspace');
  const leading = nameAt < 0 ? args : args.slice(0, nameAt);
  const words = args.slice(leading.length);
  const [name, ...rest] = words;
  if (leading.includes('--version') || leading.includes('-v')) return print(VERSION);
  if (name === 'help' && rest.some((word) => word !== 'help' && !word.startsWith('-')))
    return dispatch([...rest, '--help']);
  if (name === 'help' || (name === undefined && (leading.includes('--help') || leading.includes('-h')))) {
    return (await import('./help.ts')).printOverview();
  }
  if (name === undefined) return dispatch([...(await defaultSubcommand()), ...leading]);
  const subcommand = SUBCOMMANDS.get(name);
  if (!subcommand) return (await import('./operation.ts')).executeOperation(words, leading);
  const [summary, load] = subcommand;
  return execute(name, summary, (await load()).define, [...leading, ...rest]);
}
