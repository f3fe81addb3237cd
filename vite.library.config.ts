import { defineConfig } from 'vite';

// `muster-team/client` is built apart from the server, so that nothing of Node's reaches a browser's bundle.
export default defineConfig({
  build: {
    lib: { entry: 'server/app/embed/client.ts', formats: ['es'], fileName: 'client' },
    outDir: 'dist/library',
    minify: false,
    rolldownOptions: { external: ['ws', 'zod'] },
  },
});
