import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { setUp } from '../../support/tools.ts';
import { pdfOf } from './samples.ts';

const NOTE = `const note = (name) => appendFileSync(new URL('loaded', import.meta.url), name + '\\n');`;
/** Notes all that the server imports or requires. */
const SPY = {
  'hooks.mjs': `import { appendFileSync } from 'node:fs'; ${NOTE}
    export const resolve = (name, context, next) => (note(name), next(name, context));`,
  'spy.mjs': `import { appendFileSync } from 'node:fs'; import Module from 'node:module'; ${NOTE}
    Module.register('./hooks.mjs', import.meta.url);
    const load = Module._load;
    Module._load = (name, ...rest) => (note(name), load(name, ...rest));`,
};
const LIBRARIES = /^(pdfjs-dist|@napi-rs\/canvas|yauzl|cfb|hucre|numfmt|htmlparser2|iconv-lite|jschardet)\b/gm;

test("the server never loads a document's libraries, and those for encodings only for a file that needs them", async () => {
  const spy = tempFolder(SPY);
  const files = { 'a.pdf': pdfOf('Terms'), plain: 'Grüße', old: Buffer.from('Grüße', 'latin1') };
  const { call } = await setUp(files, { env: { NODE_OPTIONS: `--import=${join(spy, 'spy.mjs')}` } });
  const loaded = () => readFileSync(join(spy, 'loaded'), 'utf8');
  for (const path of ['a.pdf', 'plain']) await call('read_file', { path });
  expect(loaded()).toMatch(/^zod$/m);
  expect(loaded().match(LIBRARIES)).toBeNull();
  await call('read_file', { path: 'old' });
  expect(new Set(loaded().match(LIBRARIES))).toEqual(new Set(['iconv-lite', 'jschardet']));
});
