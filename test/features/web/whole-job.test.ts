import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { refOf, serve, startSite } from './support.ts';

/** An npm registry with one package, `money`. */
async function startRegistry() {
  const manifest = { name: 'money', version: '1.0.0', main: 'index.js' };
  const source = tempFolder({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': "function formatMoney(cents) { return '$' + (cents / 100).toFixed(2); }\n",
  });
  const registry = await startSite({
    '/money.tgz': serve('application/gzip', execFileSync('tar', ['-czf', '-', '-C', source, 'package'])),
    '/money': (hit, response) => {
      const versions = { '1.0.0': { ...manifest, dist: { tarball: registry.at('127.0.0.1', '/money.tgz') } } };
      const listing = { name: 'money', 'dist-tags': { latest: '1.0.0' }, versions };
      return serve('application/json', JSON.stringify(listing))(hit, response);
    },
  });
  return registry;
}

const SHOP = {
  'package.json': JSON.stringify({ name: 'shop', scripts: { dev: 'node server.js' } }),
  '.gitignore': 'node_modules\n.npmrc\n',
  'NOTES.md': 'Ideas\n',
  'server.js': `const { readFileSync } = require('node:fs');
const files = { '/': 'index.html', '/money.js': require.resolve('money') };
require('node:http')
  .createServer(({ url }, response) => response.end(files[url] ? readFileSync(files[url]) : ''))
  .listen(5173, 'localhost');
`,
  'index.html': `<!doctype html><title>Shop</title><script src="/money.js"></script>
<button onclick="total.textContent = 'Total: ' + formatMony(1250)">Add to cart</button><p id="total"></p>
`,
};

test('a team installs a package, serves the app, finds a fault in the browser, fixes it and commits', async (context) => {
  for (const program of ['chromium', 'bwrap', 'git', 'npm']) needs(context, program);
  const registry = await startRegistry();
  const open = call('browser', { action: 'open', url: 'http://localhost:5173/' });
  const click = ({ last }) => call('browser', { action: 'click', ref: refOf(last, 'Add to cart') });
  const run = (command, more) => call('run_command', { command, ...more });
  const muster = await startMuster({
    files: { ...SHOP, '.npmrc': `registry=${registry.at('127.0.0.1')}\naudit=false\nupdate-notifier=false\n` },
    settings: { hosts: [`127.0.0.1:${registry.port}`] },
    script: {
      leader: [
        call('assign', { to: 'full-stack-engineer', task: 'Install money and start the app.', wait: true }),
        call('assign', { to: 'ui-operator', task: 'Make the cart work, at port 5173.', wait: true }),
        run('git add index.html package.json package-lock.json && git commit -m "Show the total"'),
        'The cart works.',
      ],
      'Full-Stack Engineer_1': [run('npm install money'), run('npm run dev', { background: true }), 'It is starting.'],
      'UI Operator_1': [
        open,
        click,
        call('browser', { action: 'console' }),
        // The fix comes from what the browser reported.
        ({ last }) => [
          call('read_file', { path: 'index.html' }),
          call('edit_file', {
            path: 'index.html',
            old_text: /(\w+) is not defined/.exec(last)[1],
            new_text: 'formatMoney',
          }),
        ],
        open,
        click,
        call('browser', { action: 'screenshot' }),
        'Fixed.',
      ],
    },
  });
  const git = (...args) =>
    execFileSync('git', args, { cwd: muster.workspace, env: muster.environment, encoding: 'utf8' });
  writeFiles(muster.environment.HOME, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Start');
  writeFiles(muster.workspace, { 'NOTES.md': 'Ideas\nNot yet committed\n', 'draft.txt': 'Untracked\n' });

  const team = await muster.create();
  await team.send('The cart shows no total. Fix it and commit.');
  // Each step has its own patience.
  for (const agent of ['Full-Stack Engineer_1', 'UI Operator_1'])
    await team.event('message.queued', { from: agent, kind: 'result' });
  await team.event('round.finished', { text: 'The cart works.' });

  expect(team.all('approval.requested')).toEqual([]);
  expect(team.all('tool.finished').filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
  const [, broken, , , fixed, picture] = team.all('tool.finished', { tool: 'browser' });
  expect(broken.output).not.toContain('Total');
  expect(fixed.output).toContain('Total: $12.50');
  expect(picture.images).toHaveLength(1);
  expect(git('log', '-1', '--format=%an: %s', '--name-only')).toBe(
    'Owner: Show the total\n\nindex.html\npackage-lock.json\npackage.json\n',
  );
  expect(git('status', '--short')).toBe(' M NOTES.md\n?? draft.txt\n');
  expect(readFileSync(join(muster.workspace, 'NOTES.md'), 'utf8')).toBe('Ideas\nNot yet committed\n');
}, 120_000);
