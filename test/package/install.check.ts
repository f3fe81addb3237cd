import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { build } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json';
import { pages, ROOT } from '../docs/pages.ts';
import { compile, execute } from '../docs/program.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { call, thenNotes } from '../support/model.ts';
import { prepare } from '../support/muster.ts';
import { freshDatabase, query } from '../support/postgres.ts';
import { needs } from '../support/programs.ts';

/** Without what `npm run` and vitest set, which would point npm at this checkout and make a development build. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_config_(local|global)_prefix|npm_package_.*|NODE_ENV)$/.test(name),
  ),
);
const npm = (cwd, ...args) => execute('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd, env });

/** The source as it is now, committed or not. */
function copyOfSource() {
  const folder = tempFolder();
  const made = ['.git', '.tools', 'dist', 'node_modules', 'workspace'];
  cpSync(ROOT, folder, { recursive: true, filter: (path) => !made.includes(relative(ROOT, path)) });
  return folder;
}

async function tarball() {
  const source = copyOfSource();
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
  await npm(source, 'pack');
  return join(source, `muster-team-${manifest.version}.tgz`);
}

async function gitUrl() {
  const cwd = copyOfSource();
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-qm', 'All']]) await execute('git', args, { cwd });
  return `git+file://${cwd}`;
}

/** Runs the command that a built-in skill's instructions give. */
const useSkill = (name, paths) => [
  call('activate_skill', { name }),
  ({ last }) => call('run_command', { command: `${/^node ".*"/m.exec(last)[0]} ${paths}` }),
];

/** Needs the packages that are more than JavaScript: the canvas, a font and the formula engine. */
const ANALYSIS = `
  const rows = await readTable('trips.csv');
  await drawChart('trips.png', { type: 'bar', data: { labels: ['Île Verte'], datasets: [{ data: [rows[0].Trips] }] } });
  await writeWorkbook('trips.xlsx', [{ name: 'Trips', rows: [...rows, { Trips: { formula: 'A2*2' } }] }]);`;

/** The command serves the page, and a team of built-in roles uses the sandbox, ripgrep and the skills' scripts. */
async function checkCommand(context, command, workspace, variables) {
  needs(context, 'bwrap');
  const { data, environment, model } = await prepare({
    env: variables,
    script: {
      leader: thenNotes(call('assign', { to: 'generalist', task: 'Write it up', wait: true }), 'Written.'),
      Generalist_1: [
        call('search_files', { pattern: 'ferries' }),
        ...useSkill('spreadsheets', 'analysis.mjs'),
        ...useSkill('word-documents', 'report.md report.docx'),
        ...useSkill('slide-decks', 'report.md report.pptx'),
        'Done.',
      ],
    },
  });
  writeFiles(workspace, {
    'report.md': '# Harbour ferries\n\n## Trips\n\n![Trips](trips.png)\n',
    'trips.csv': 'Trips\n21\n',
    'analysis.mjs': ANALYSIS,
  });
  const options = { cwd: workspace, env: environment };
  const server = spawn(command, ['serve', '--port', '0', '--data', data], {
    ...options,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => server.kill());
  const failed = once(server, 'exit').then(([code]) => Promise.reject(new Error(`muster serve ended with ${code}.`)));
  const [ready] = await Promise.race([once(createInterface(server.stdout), 'line'), failed]);

  const { stdout } = await execute(command, ['run', 'Go', '--data', data], options);
  expect(stdout).toBe('Written.\n');
  expect(model.requestsOf('Generalist_1').at(-1).text).toMatch(
    /Harbour ferries.*gives 42.*Wrote report.docx.*Wrote report.pptx/s,
  );

  const browser = await chromium.launch({ executablePath: needs(context, 'chromium') });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const link = ready.replace('Muster is ready: ', '');
  await page.goto(link);
  await page.getByText('Go', { exact: true }).first().waitFor();
  return { page, link, environment };
}

/** The manual's programs compile with the declarations checked too, and run. So does the client in a browser. */
async function checkExports(project, { page, link, environment }) {
  // The architecture page's examples are parts of Muster's source, and not programs that use the package.
  const programs = pages
    .flatMap(({ blocks }) => blocks)
    .filter(({ language, text }) => language === 'ts' && text.includes("'muster-team"));
  expect(programs.map(({ text }) => text).join()).toMatch(/'muster-team\/client'.*'muster-team'/s);
  for (const { text } of programs) {
    const typed = "// @ts-expect-error\ntype Wrong = import('muster-team/client').EventOf<'agent.spawned'>['none'];";
    writeFiles(project, { 'example.ts': `${text}\n${typed}` });
    await compile(project);
    const { stdout } = await execute(process.execPath, ['example.js'], {
      cwd: project,
      env: { ...environment, LINK: link },
    });
    expect(stdout).toContain('Noted.');
  }

  writeFiles(project, { 'page.js': "export { connect } from 'muster-team/client';" });
  const lib = { entry: 'page.js', formats: ['iife'], name: 'bundled' };
  const [{ output }] = await build({
    root: project,
    configFile: false,
    logLevel: 'error',
    build: { lib, write: false },
  });
  const script = `${output[0].code}; bundled.connect(${JSON.stringify(link)}).then((client) => client.run('Go'))`;
  expect(await page.evaluate(script)).toMatchObject({ answer: 'Noted.' });
}

/** The server's build holds no package and loads only dependencies. The page has its packages' notices. */
function checkContents(folder) {
  const read = (name) => readFileSync(join(folder, 'dist', name), 'utf8');
  const code = readdirSync(join(folder, 'dist'))
    .filter((name) => name.endsWith('.js'))
    .map(read)
    .join('\n');
  const loaded = [
    ...code.matchAll(
      /(?:^import .* from |\bimport\(|\bimport\.meta\.resolve\(|\b(?:require(?:\$\d+)?|lazyPackage)\()"((?:@[\w-]+\/)?\w[\w:-]*)/gm,
    ),
  ];
  const own = Object.keys(manifest.devDependencies);
  expect(loaded.map(([, name]) => name).filter((name) => !isBuiltin(name) && own.includes(name))).toEqual([]);
  expect(loaded.map(([, name]) => name)).toEqual(expect.arrayContaining(['commander', 'hono', 'openai', 'ws', 'zod']));
  expect(read('client/licenses.md')).toContain('## react');
  expect(read('client/font-license.txt')).toContain('Open Font License');
  expect(existsSync(join(folder, 'LICENSE'))).toBe(true);
}

test.for([
  ['a tarball', tarball],
  ['a git URL', gitUrl],
])(
  'installed in a project from %s, it serves the page, runs a team and can be imported',
  async ([, source], context) => {
    const project = tempFolder({ 'package.json': '{"type": "module"}', '.gitignore': 'node_modules\n' });
    await npm(project, 'install', await source());
    checkContents(join(project, 'node_modules/muster-team'));
    await checkExports(project, await checkCommand(context, join(project, 'node_modules/.bin/muster'), project));
  },
);

test('installed globally from a tarball, it serves the page and runs a team, on SQLite and on PostgreSQL', async (context) => {
  const prefix = tempFolder();
  await npm(prefix, 'install', '--global', '--ignore-scripts', '--prefix', prefix, await tarball());
  const command = join(prefix, 'bin/muster');
  await checkCommand(context, command, tempFolder());
  const url = await freshDatabase(context);
  await checkCommand(context, command, tempFolder(), { MUSTER_DATABASE_URL: url });
  expect(await query(url, 'SELECT id FROM muster.conversations')).toHaveLength(1);
});
