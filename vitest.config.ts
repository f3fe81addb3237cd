import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { needsBuild } from './test/support/needs-build.ts';

/** Several servers, llama.cpp, the manual's examples, and stories that take several seconds each. */
const LONG = [
  'test/**/*.long.test.ts',
  'test/platform/cluster/**/*.test.ts',
  'test/platform/store/operations.test.ts',
  'test/models/llama*.test.ts',
  'test/docs/examples.test.ts',
  'test/features/demo/demo.test.ts',
  'test/api/{archive/bad-imports,people/only-shared,socket/viewers}.test.ts',
  'test/team/journal/recovery.test.ts',
  'test/workspace/checkpoints/{crash,random}.test.ts',
];
const BROWSER = [
  'test/browser/*.test.ts',
  'test/features/web/{browser,certificates,grants,own-server,whole-job}.test.ts',
];
const ON_BOTH_DATABASES = [
  'test/team/{context,journal,loop,mail}/*.test.ts',
  'test/team/**/{approvals,teamwork}.test.ts',
  'test/api/socket/viewers.test.ts',
  'test/features/memory/recall.test.ts',
];
const FROM_SOURCE = readdirSync('test', { recursive: true })
  .map((file) => `test/${file}`)
  .filter((file) => file.endsWith('.test.ts') && !needsBuild(file));

const project = (
  name: string,
  options: { include: string[]; exclude?: string[]; setupFiles?: string; retry?: number },
) => ({
  test: {
    name,
    // On a busy machine a browser or another process can be late. The report marks a test that needed its second try.
    retry: 1,
    ...options,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 20 } },
    // A worker keeps its modules, its Chromium and its server processes from one file to the next.
    isolate: false,
    unstubEnvs: true,
    env: { TEST_REUSE_PROCESSES: process.env.TEST_REUSE_PROCESSES ?? '1' },
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/postgres.ts',
    // Tests often wait for a timer or a disk, and the cores have other work meanwhile.
    maxWorkers: availableParallelism() + 2,
    projects: [
      project('source', { include: FROM_SOURCE, exclude: LONG, retry: 0 }),
      project('server', { include: ['test/**/*.test.ts'], exclude: [...FROM_SOURCE, ...BROWSER, ...LONG] }),
      project('browser', { include: BROWSER, exclude: FROM_SOURCE }),
      project('long', { include: LONG }),
      project('postgres', {
        include: ON_BOTH_DATABASES,
        // The second moves the clock on, which a server on PostgreSQL may take for a sleep that has cost it its teams.
        exclude: ['**/data-folder-faults.test.ts', '**/keep-cache.long.test.ts'],
        setupFiles: 'test/support/on-postgres.ts',
      }),
    ],
  },
});
