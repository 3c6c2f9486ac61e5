import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { defineConfig, type UserConfig } from 'tsdown';
import { derivedJson } from './src/result-schemas/cache.ts';

/** The worker pool loads these by their file names. */
const taskModules: Record<string, string> = {};
for (const path of readdirSync(join(import.meta.dirname, 'src'), { recursive: true, encoding: 'utf8' })) {
  if (!path.endsWith('.tasks.ts')) continue;
  const name = basename(path, '.ts');
  if (name in taskModules) throw new Error(`Two files are named ${name}.ts. Rename one.`);
  taskModules[name] = join('src', path);
}

/** Node takes longer to find and link these than to run them. The first two are hundreds of small modules. */
const BUNDLED = [
  /^drizzle-orm/,
  /^zod/,
  '@cfworker/json-schema',
  'commander',
  'dotenv',
  'entities',
  'eventsource-parser',
  'fastest-levenshtein',
  'lru-cache',
  'marked',
  'p-queue',
  'p-retry',
];

const common = {
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: false,
  // dist/console is Vite's.
  clean: ['dist/*.js'],
  deps: { alwaysBundle: BUNDLED, onlyBundle: false },
  // Deriving the result schemas takes seconds, which is no cause for a warning.
  checks: { pluginTimings: false },
  logLevel: 'warn',
} satisfies UserConfig;

/** Node takes longer to find and link a file than to read it, so what nearly every command needs comes as two. */
const groups = [
  { name: 'start', test: /src[\\/](cli[\\/](dispatch|env-file|exit)|http-client[\\/]proxy)\.ts$/, priority: 1 },
  { name: 'server', test: /src[\\/](server|cli[\\/]until-stopped)\.ts$/ },
];

const program: UserConfig = {
  ...common,
  entry: { cli: 'src/cli.ts' },
  // Node would read every comment at each start.
  outputOptions: { codeSplitting: { groups }, comments: { jsdoc: false, annotation: false } },
  plugins: [
    {
      name: 'result-schemas',
      load: {
        filter: { id: /result-schemas[\\/]derived\.ts$/ },
        handler: async () => `export const json = ${JSON.stringify(await derivedJson())};`,
      },
    },
  ],
};

/** Built apart, so that a thread never loads the server's file for the sake of a helper in it. */
const threads: UserConfig = {
  ...common,
  entry: {
    'pool-thread': 'src/core/util/pool-thread.ts',
    'hook-worker': 'src/features/hooks/worker.ts',
    'code-worker': 'src/features/code/worker.ts',
    'embedding-worker': 'src/features/knowledge/meaning/worker.ts',
    ...taskModules,
  },
  copy: [
    // ONNX Runtime's package is 150 MB, for browsers too. The bundle takes its code, and this one build of its engine.
    ...['mjs', 'wasm'].map((ending) => `node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.${ending}`),
    // docx is bundled too. Installed, it brings a package that it never loads and that demands Node 22.
    { from: 'node_modules/docx/LICENSE', rename: 'docx.LICENSE' },
  ],
};

export default defineConfig([program, threads]);
