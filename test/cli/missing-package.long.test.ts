import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { MUSTER } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { call } from '../support/model.ts';
import { prepare } from '../support/muster.ts';

const ROOT = dirname(dirname(MUSTER));
const cure = (name) => `The npm package "${name}" is missing. Install Muster again`;

/** A copy of Muster from whose node_modules `gone` has been deleted. Gives the `wrapper` that runs it in place of the real one. */
function installationWithout(...gone) {
  const root = tempFolder();
  for (const name of ['dist', 'roles', 'package.json']) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  mkdirSync(join(root, 'node_modules'));
  for (const name of readdirSync(join(ROOT, 'node_modules')))
    symlinkSync(join(ROOT, 'node_modules', name), join(root, 'node_modules', name));
  for (const name of gone) rmSync(join(root, 'node_modules', name));
  return ['sh', '-c', 'node="$1"; shift 2; exec "$node" "$0" "$@"', join(root, 'dist/muster.js')];
}

test.each(['commander', 'hono', 'gray-matter', 'openai'])('without %s, a run fails with the cure', async (name) => {
  const { launch } = await prepare({ script: { leader: ['Hello.'] } });
  const { code, stderr } = await launch(['run', 'Go'], installationWithout(name)).ended;
  expect(code).toBeGreaterThan(0);
  expect(stderr).toContain(cure(name));
  expect(stderr).not.toMatch(/Cannot find|^ +at /m);
});

test('a package that is loaded on first use is named at the start, by the check, and when it is needed', async () => {
  const calls = [call('search_files', { pattern: 'a' }), call('read_file', { path: 'a.pdf' })];
  const { launch, model } = await prepare({ script: { leader: [calls, 'Done.'] }, files: { 'a.pdf': '%PDF-1.4\n' } });
  const wrapper = installationWithout('@vscode', 'pdfjs-dist');
  const { code, stderr } = await launch(['run', 'Go'], wrapper).ended;
  expect([code, stderr.split('\n')[0]]).toEqual([0, expect.stringContaining(cure('@vscode/ripgrep'))]);
  const results = model.requests.at(-1).body.messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => content)).toEqual(
    ['@vscode/ripgrep', 'pdfjs-dist'].map((name) => expect.stringContaining(cure(name))),
  );
  expect(await launch(['check'], wrapper).ended).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`fault   ${cure('pdfjs-dist')}`),
  });
});
