import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: {
    cli: 'src/cli.ts',
    'file-worker': 'src/core/files/parsing/worker.ts',
    'hook-worker': 'src/core/hook/worker.ts',
  },
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: false,
  // dist/console is Vite's.
  clean: ['dist/*.js'],
  // Both are hundreds of small modules, which load many times faster as one file.
  deps: { alwaysBundle: [/^drizzle-orm/, /^zod/], onlyBundle: false },
  logLevel: 'warn',
});
