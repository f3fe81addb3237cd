import { defineConfig } from 'vite';

// The server is bundled because a few files load much faster than hundreds of modules.
export default defineConfig({
  ssr: { noExternal: true, external: ['libsql', '@vscode/ripgrep', 'playwright-core', 'pg', 'bullmq'] },
  // gray-matter's own YAML engine, which the catalog replaces, would load this JavaScript parser at every start.
  resolve: { alias: { esprima: 'data:text/javascript,export {}' } },
  define: { BUILD_ID: JSON.stringify(crypto.randomUUID()) },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    license: { fileName: 'server-licenses.md' },
    rolldownOptions: {
      input: {
        muster: 'server/cli/muster.ts',
        embed: 'server/app/embed/index.ts',
        'sqlite-worker': 'server/platform/store/sqlite-worker.ts',
      },
      // gray-matter can evaluate a header, but the catalog replaces that engine with a refusal.
      checks: { eval: false },
      output: { chunkFileNames: '[name].js' },
    },
  },
});
