import { defineConfig } from 'vite';

export default defineConfig({
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // One script, cached for good, so that an open tab never asks an upgraded server for a part that has gone.
    chunkSizeWarningLimit: 1500,
    // The libraries' "use client" lines mean nothing without server components.
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
  logLevel: 'warn',
});
