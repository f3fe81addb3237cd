import { defineConfig } from 'vite';

// The server is bundled because a few files load much faster than hundreds of modules.
export default defineConfig({
  ssr: { noExternal: true, external: ['libsql', '@vscode/ripgrep'] },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    license: { fileName: 'server-licenses.md' },
    rolldownOptions: {
      input: { muster: 'server/cli/muster.ts', 'sqlite-worker': 'server/store/sqlite-worker.ts' },
      output: { chunkFileNames: '[name].js' },
    },
  },
});
