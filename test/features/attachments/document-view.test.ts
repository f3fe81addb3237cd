import { spawnSync } from 'node:child_process';
import { Document, HeadingLevel, ImageRun, Packer, Paragraph, Table, TableCell, TableRow } from 'docx';
import { writeXlsx } from 'hucre';
import { expect, test, vi } from 'vitest';
import { PIXEL } from '../../browser/journals.ts';
import { SECRET, setUp } from '../../support/tools.ts';
import { longWorkbook, pdfOf, workbookOf } from '../../workspace/documents/samples.ts';

async function viewing(files) {
  const { muster, team } = await setUp(files);
  return async (path, page = 1) =>
    (await muster.api(`/conversations/${team.conversation}/document?${new URLSearchParams({ path, page })}`)).json();
}

const wordOf = (...children) => Packer.toBuffer(new Document({ sections: [{ children }] }));
const rowOf = (...cells) =>
  new TableRow({ children: cells.map((text) => new TableCell({ children: [new Paragraph(text)] })) });
const cellsOf = ({ blocks }) => blocks[0].rows.map(({ cells }) => cells);

test('a Word file keeps its headings, tables and pictures in order', async () => {
  const picture = { type: 'png', data: Buffer.from(PIXEL.data, 'base64'), transformation: { width: 9, height: 9 } };
  const view = await viewing({
    'a.docx': await wordOf(
      new Paragraph({ text: 'Sales', heading: HeadingLevel.HEADING_2 }),
      new Table({ rows: [rowOf('', 'a | b'), rowOf('North', '')] }),
      new Paragraph({ children: [new ImageRun(picture)] }),
      new Paragraph('The end'),
    ),
  });
  expect((await view('a.docx')).blocks).toEqual([
    { type: 'text', text: 'Sales', heading: 2 },
    {
      type: 'table',
      rows: [
        ['', 'a | b'],
        ['North', ''],
      ],
    },
    { type: 'picture', text: '[Picture]', image: PIXEL },
    { type: 'text', text: 'The end' },
  ]);
});

test('a sheet’s pictures follow its grid', async () => {
  const image = { type: 'png', data: Buffer.from(PIXEL.data, 'base64'), anchor: { from: { row: 2, col: 0 } } };
  const view = await viewing({
    'a.xlsx': await writeXlsx({ sheets: [{ name: 'A', rows: [['a']], images: [image] }] }),
  });
  expect((await view('a.xlsx')).blocks).toEqual([
    { type: 'sheet', rows: [{ number: 1, cells: ['a'] }] },
    { type: 'picture', text: '[Picture]', image: PIXEL },
  ]);
});

test('a CSV file reads the same however it was saved, and its cells stay as written', async () => {
  const rows = (mark) => `Name${mark}Code\r\n"Köln${mark} ""Süd""\r\nHafen"${mark}007\r\n`;
  const files = {
    'comma.csv': [',', `\ufeff${rows(',')}`],
    'old.csv': [';', Buffer.from(rows(';'), 'latin1')],
    'told.csv': [';', `sep=;\r\n${rows(';')}`],
    'wide.tsv': ['\t', Buffer.from(`\ufeff${rows('\t')}`, 'utf16le')],
  };
  const view = await viewing(Object.fromEntries(Object.entries(files).map(([path, [, content]]) => [path, content])));
  for (const [path, [mark]] of Object.entries(files))
    expect(cellsOf(await view(path)), path).toEqual([
      ['Name', 'Code'],
      [`Köln${mark} "Süd"\r\nHafen`, '007'],
    ]);
});

test('a long sheet is cut and says so, and a file that cannot be shown says why', async () => {
  const view = await viewing({
    'long.xlsx': await longWorkbook(1200),
    'long.csv': 'a,b\n'.repeat(1001),
    'full.csv': 'a,b\n'.repeat(1000),
    'a.pdf': pdfOf('One'),
    'torn.pdf': '%PDF-1.4',
    'text.pdf': 'Please sign in.',
    'secrets.json': '{}',
  });
  for (const [path, isCut] of [
    ['long.xlsx', true],
    ['long.csv', true],
    ['full.csv', false],
  ]) {
    const page = await view(path);
    expect([cellsOf(page).length, page.isCut], path).toEqual([1000, isCut]);
  }
  expect((await view('a.pdf', 2)).error.message).toContain('has no page 2');
  expect((await view('torn.pdf')).error.message).toContain('damaged');
  expect((await view('text.pdf')).error.message).toContain('is not a PDF');
  expect((await view('secrets.json')).error.code).toBe('forbidden');
  expect((await view('../a.pdf')).error.code).toBe('forbidden');
});

test('no preview shows a secret, and a page that holds one comes as text', async () => {
  const files = {
    'a.pdf': pdfOf(`Key ${SECRET}`, 'Harmless'),
    'a.docx': await wordOf(new Paragraph(SECRET), new Table({ rows: [rowOf(SECRET)] })),
    'a.xlsx': await workbookOf({ [SECRET]: '<row><c t="s"><v>0</v></c></row>' }, { strings: [SECRET] }),
    'a.csv': `key,${SECRET}`,
  };
  const view = await viewing(files);
  for (const path of Object.keys(files)) {
    const page = await view(path);
    expect(page.redacted, path).toBe(true);
    expect(JSON.stringify(page), path).not.toContain(SECRET);
  }
  expect((await view('a.pdf')).blocks).toEqual([{ type: 'text', text: 'Key [redacted secret]' }]);
  expect(await view('a.pdf', 2)).toMatchObject({ redacted: false, blocks: [{ type: 'page', text: 'Harmless' }] });
});

test('a preview whose reader was killed works later, with no change to the file', async () => {
  // A process that has served an earlier test may have its readers running already.
  const { muster, team } = await setUp({ 'killed.pdf': pdfOf('Still here') }, { newProcess: true });
  const search = ['-P', `${muster.process.child.pid}`, '-f', 'reader-process'];
  const readers = () => `${spawnSync('pgrep', search).stdout}`.match(/\d+/g) ?? [];
  for (const route of ['document?path=killed.pdf', 'file?path=killed.pdf&as=preview']) {
    const ask = async () => (await muster.api(`/conversations/${team.conversation}/${route}`)).status;
    const earlier = readers();
    const started = () => readers().find((id) => !earlier.includes(id));
    const first = ask();
    process.kill(Number(await vi.waitUntil(started, { interval: 5, timeout: 30_000 })), 'SIGKILL');
    expect(await first).toBe(400);
    await expect.poll(ask).toBe(200);
  }
});
