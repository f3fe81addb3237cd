import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import JSZip from 'jszip';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { chart } from './chart.ts';
import { startSkills } from './support.ts';

const report = readFileSync(new URL('report.md', import.meta.url), 'utf8');

/** Activates a skill, and runs the command from its instructions in the sandbox. */
async function follow(context, name, source) {
  needs(context, 'bwrap');
  const { muster, use, run } = await startSkills({ files: { 'outputs/sources/chart.png': chart() } });
  const [command, input, output] = /^node ".*" (\S+) (\S+)$/m.exec((await use('activate_skill', { name })).output);
  async function make(content) {
    writeFiles(muster.workspace, { [input]: content });
    return run(command);
  }
  expect(await make(source)).toContain(`Wrote ${output}`);
  const zip = await JSZip.loadAsync(readFileSync(join(muster.workspace, output)));
  expect(await zip.file(/media\/.*png$/)[0].async('nodebuffer')).toEqual(chart());
  return { make, part: (path) => zip.file(path).async('string') };
}

test('the Word skill makes a document with headings, a table and an image', async (context) => {
  const { make, part } = await follow(context, 'word-documents', `\ufeff${report.replaceAll('\n', '\r\n')}`);
  const xml = await part('word/document.xml');
  expect(xml.match(/(?<=pStyle w:val=")(Title|Heading\d)/g).join()).toBe(
    'Title,Heading1,Heading1,Heading1,Heading1,Heading2',
  );
  expect(xml).toMatch(/&lt;1% of trips.*<w:tbl>.*Île Verte.*<\/w:tbl>.*<w:drawing>/s);
  // LibreOffice lays this out on 6 pages.
  expect(await make(`${'Ferries left the harbour on time. '.repeat(20)}\n\n`.repeat(36))).toMatch(
    /about [56]\.\d pages/,
  );
  expect(await make('![Gone](gone.png)')).toMatch(/no such file.*gone\.png/);
});

test('the slide skill makes a deck with titles, a table and an image', async (context) => {
  const { make, part } = await follow(context, 'slide-decks', report);
  const slide = (number) => part(`ppt/slides/slide${number}.xml`);
  expect(await slide(1)).toMatch(/type="title".*Harbour ferries/s);
  const paragraphs = (await slide(2)).split('<a:p>');
  expect(paragraphs.find((xml) => xml.includes('Weekday')).match(/<a:bu(Char|None)/g)).toEqual(['<a:buChar']);
  expect(await part('ppt/notesSlides/notesSlide2.xml')).toContain('Thank the crews.');
  expect(await slide(3)).toMatch(/<a:tbl>.*Île Verte/s);
  expect(await slide(4)).toContain('<p:pic>');
  expect(await make(`## Crowded\n${'- A point\n'.repeat(40)}`)).toContain('"Crowded" holds too much');
});
