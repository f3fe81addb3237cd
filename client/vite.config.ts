import tailwindcss from '@tailwindcss/vite';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [tailwindcss()],
  build: {
    outDir: '../dist/client',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    // The page's policy refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    // Libraries say "use client", which means nothing without server rendering.
    rolldownOptions: { onwarn: (warning, warn) => warning.code !== 'MODULE_LEVEL_DIRECTIVE' && warn(warning) },
  },
});
