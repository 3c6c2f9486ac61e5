#!/usr/bin/env node
import { loadEnvFile } from './cli/env-file.ts';
import { exit, reportFailure } from './cli/exit.ts';
import { createProgram } from './cli/program.ts';

try {
  await loadEnvFile();
  await createProgram().parseAsync();
} catch (error) {
  reportFailure(error);
}
await exit();
