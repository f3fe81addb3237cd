import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startMuster } from '../../support/muster.ts';
import { ask, at, get } from './support.ts';

const crlf = (text) => text.replaceAll('\n', '\r\n');
const FORMS = {
  crlf: (text) => Buffer.from(crlf(text)),
  cr: (text) => Buffer.from(text.replaceAll('\n', '\r')),
  bom: (text) => Buffer.from(`\uFEFF${crlf(text)}`),
  mixed: (text) => Buffer.from(text.replace(/You.*/s, crlf)),
  little: (text) => Buffer.from(`\uFEFF${crlf(text)}`, 'utf16le'),
  big: (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
};

test.for(['.muster/roles', '.claude/agents'])(
  'a save keeps the encoding and line ends of a file in %s',
  async (path) => {
    const muster = await startMuster({ script: {} });
    mkdirSync(join(muster.workspace, path), { recursive: true });
    for (const [name, bytesOf] of Object.entries(FORMS)) {
      const role = (more) => `---\nname: ${name}\n\n# Größe\n${more}---\nYou work.\n\nWell.`;
      const file = join(muster.workspace, path, `${name}.md`);
      writeFileSync(file, bytesOf(role('')));
      const { text, version } = await get(muster, at('role', file));
      const change = { field: 'model', value: 'small' };
      const form = await ask(muster, 'POST', '/studio/role/form', { text, change });
      const saved = await ask(muster, 'PUT', at('role', file), { text: form.body.text, version });
      expect(readFileSync(saved.body.file), name).toEqual(bytesOf(role('model: small\n')));
    }
  },
);
