import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('crewcall/package.json'));

/** A file that ships with Crewcall, whether this code runs from source or from the bundle. */
export const packagePath = (path: string): string => join(root, path);

export const VERSION: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
