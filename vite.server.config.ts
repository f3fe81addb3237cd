import { defineConfig, type Plugin } from 'vite';

/** The list of features has each `import()` inside its entry. Start-up needs them all, so they are bundled as static imports. */
const staticFeatures: Plugin = {
  name: 'static-features',
  transform: {
    filter: { id: /server\/app\/features\.ts$/ },
    handler(code) {
      const imports: string[] = [];
      const list = code.replace(/await import\((.+?)\)/g, (_, path: string) => {
        const name = `feature${imports.length}`;
        imports.push(`import * as ${name} from ${path};`);
        return name;
      });
      return imports.join('') + list;
    },
  },
};

// Only Muster's own code is bundled. Every package loads from node_modules, where users can audit and update it.
export default defineConfig({
  plugins: [staticFeatures],
  define: { BUILD_ID: JSON.stringify(crypto.randomUUID()) },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    rolldownOptions: {
      input: {
        muster: 'server/cli/start.ts',
        cli: 'server/cli/muster.ts',
        embed: 'server/app/embed/index.ts',
        spreadsheets: 'server/library/skills/spreadsheets/index.ts',
        'sqlite-worker': 'server/platform/store/sqlite-worker.ts',
      },
      output: { chunkFileNames: '[name].js' },
    },
  },
});
