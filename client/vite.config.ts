import { readFileSync } from 'node:fs';
import tailwindcss from '@tailwindcss/vite';
import { defineConfig, type Plugin } from 'vite';

/** `license` covers only scripts, and the font must come with its licence too. */
const fontLicense: Plugin = {
  name: 'font-license',
  generateBundle() {
    const source = readFileSync(new URL('../node_modules/@fontsource-variable/inter/LICENSE', import.meta.url));
    this.emitFile({ type: 'asset', fileName: 'font-license.txt', source });
  },
};

export default defineConfig({
  plugins: [tailwindcss(), fontLicense],
  build: {
    outDir: '../dist/client',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    // The page's policy refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    // The first screen is about 550 kB, and bench/browser.bench.ts holds it to its limit.
    chunkSizeWarningLimit: 600,
    // Libraries say "use client", which means nothing without server rendering.
    rolldownOptions: { onwarn: (warning, warn) => warning.code !== 'MODULE_LEVEL_DIRECTIVE' && warn(warning) },
  },
});
