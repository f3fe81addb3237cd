import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import JSZip from 'jszip';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { ask, at, get } from '../editor/support.ts';
import { startSkills } from './support.ts';

test.for([
  ['word-documents', 'word/document.xml'],
  ['slide-decks', 'ppt/slides/slide1.xml'],
])('a saved copy and a duplicate of %s run their own scripts in the sandbox', async ([name, part], context) => {
  needs(context, 'bwrap');
  const { muster, use, run } = await startSkills();
  const { file } = (await get(muster, '/studio/skill')).items.find((item) => item.name === name);
  const { text, version } = await get(muster, at('skill', file));
  const duplicate = await ask(muster, 'POST', '/studio/skill/duplicate', { file, name: 'ours', place: 'workspace' });
  const saved = await ask(muster, 'PUT', at('skill', file), { text: `${text}Use our colours.\n`, version });

  for (const { file, checked } of [saved.body, duplicate.body]) {
    const instructions = (await use('activate_skill', { name: checked.name })).output;
    const [command, input, output] = /^node ".*" (\S+) (\S+)$/m.exec(instructions);
    expect(command).toContain(join(file, '../scripts'));
    writeFiles(muster.workspace, { [input]: `# Made by ${checked.name}\n\n## Part\n\nText.` });
    expect(await run(command)).toContain(`Wrote ${output}`);
    const zip = await JSZip.loadAsync(readFileSync(join(muster.workspace, output)));
    expect(await zip.file(part).async('string')).toContain(`Made by ${checked.name}`);
  }
});
