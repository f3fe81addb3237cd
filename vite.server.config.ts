import { defineConfig } from 'vite';

// Only Muster's own code is bundled. Every package loads from node_modules, where users can audit and update it.
export default defineConfig({
  define: { BUILD_ID: JSON.stringify(crypto.randomUUID()) },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    rolldownOptions: {
      input: {
        muster: 'server/cli/muster.ts',
        embed: 'server/app/embed/index.ts',
        'sqlite-worker': 'server/platform/store/sqlite-worker.ts',
      },
      output: { chunkFileNames: '[name].js' },
    },
  },
});
