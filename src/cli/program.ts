import { Command } from 'commander';

export function createProgram(): Command {
  const program = new Command('crewcall');
  program.command('serve', { isDefault: true }).action(async () => (await import('./commands/serve.ts')).main());
  return program;
}
