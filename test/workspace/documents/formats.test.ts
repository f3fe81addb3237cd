import { readFileSync } from 'node:fs';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import CFB from 'cfb';
import * as docx from 'docx';
import { writeOds, writeXlsx } from 'hucre';
import PptxGenJS from 'pptxgenjs';
import { expect, test } from 'vitest';
import { image } from '../../features/files/images.ts';
import { times } from '../../support/model.ts';
import { failure, setUp } from '../../support/tools.ts';
import { longWorkbook, pdfOf, pdfOfDrawings, SCAN, textAt, workbookOf, zipOf } from './samples.ts';

async function readerOf(files) {
  const { call } = await setUp(files);
  return (path, more) => call('read_file', { path, ...more });
}
const body = (text) => text.split('\n').slice(1);

test('a PDF is known by its content, and read by page', async () => {
  const read = await readerOf({ download: pdfOf('Terms', '七天内可以申请退款', 'Annex') });
  expect(await read('download')).toBe(
    '[A PDF of 3 pages. To get an image of a page with charts or pictures, read only that page.]\n[Page 1]\nTerms\n[Page 2]\n七天内可以申请退款\n[Page 3]\nAnnex',
  );
  expect(body(await read('download', { pages: 3 }))).toEqual(['[Page 3]', 'Annex']);
  expect(body(await read('download', { pages: '2-99' }))).toHaveLength(4);
  for (const pages of ['4', '0', '3-2', 'last'])
    expect(await failure(read('download', { pages }))).toContain('a range within 1-3');
});

test("a PDF's table keeps its columns where cells are empty, and its fields and comments are given", async () => {
  const table = [
    textAt('Item'),
    textAt('Debit', 200),
    textAt('Credit', 400),
    textAt('Rent', 20, 680),
    textAt('950', 400, 680),
  ];
  const page =
    '/Annots[<</Subtype/Widget/FT/Tx/T(Name)/V(Ada)/Rect[0 0 9 9]>><</Subtype/Text/Contents(Too high)/Rect[0 0 9 9]>>]';
  const read = await readerOf({ 'a.pdf': pdfOfDrawings([table.join(''), ''], { page }) });
  const [, heading, row, ...notes] = body(await read('a.pdf'));
  expect(row.indexOf('950')).toBe(heading.indexOf('Credit'));
  expect(notes.slice(0, 2)).toEqual(['[Comment] Too high', '[Field Name] Ada']);
});

test('a scanned page comes as an image, four at a time, and a page with a figure does when it is read alone', async () => {
  const prose = times(5, (line) => textAt('A line of thirty letters or so.', 20, 700 - 20 * line)).join('');
  const read = await readerOf({ 'a.pdf': pdfOfDrawings([SCAN + prose, ...times(5, () => SCAN)]) });
  const { text, images } = await read('a.pdf');
  expect(text).toMatch(/\[Page 1\]\nA line.*\[Page 5, with its image\]\n\[More follows.*pages 6, offset 1\.\]$/s);
  expect(images).toHaveLength(4);
  const brush = createCanvas(1, 1).getContext('2d');
  brush.drawImage(await loadImage(Buffer.from(images[0].data, 'base64')), -600, -800);
  expect([...brush.getImageData(0, 0, 1, 1).data].map((level) => level > 128)).toEqual([true, false, false, true]);
  expect((await read('a.pdf', { pages: '1' })).images).toHaveLength(1);
});

test('a Word file keeps its headings, numbering, tables, tracked changes and notes', async () => {
  const { Paragraph, TextRun, TableRow, TableCell } = docx;
  const clause = (text, level) => new Paragraph({ text, numbering: { reference: 'clauses', level } });
  const cell = (text, more) => new TableCell({ children: [new Paragraph(text)], ...more });
  const change = { id: 1, author: 'Legal', date: '2024-01-01T00:00:00Z' };
  const children = [
    new Paragraph({ text: 'Lease', heading: 'Heading1' }),
    clause('Rent', 0),
    clause('Monthly', 1),
    clause('In advance', 1),
    new Paragraph({
      children: [
        new TextRun('Due in '),
        new docx.DeletedTextRun({ text: '30', ...change }),
        new docx.InsertedTextRun({ text: '14', ...change }),
        new TextRun(' days for 80 m'),
        new TextRun({ text: '2', superScript: true }),
        new docx.FootnoteReferenceRun(1),
      ],
    }),
    new Paragraph({ children: [new TextRun('5 '), new docx.SymbolRun({ char: 'F06D', symbolfont: 'Symbol' })] }),
    new docx.Table({
      rows: [
        new TableRow({ children: [cell('Costs', { columnSpan: 2 })] }),
        new TableRow({ children: [cell(''), cell('a | b|c')] }),
      ],
    }),
    new Paragraph({
      children: [new docx.ExternalHyperlink({ link: 'https://example.com/', children: [new TextRun('Rules')] })],
    }),
  ];
  const levels = [
    { level: 0, format: 'decimal', text: '%1.' },
    { level: 1, format: 'lowerLetter', text: '%1(%2)' },
  ];
  const word = new docx.Document({
    numbering: { config: [{ reference: 'clauses', levels }] },
    footnotes: { 1: { children: [new Paragraph('Net of tax')] } },
    sections: [{ children, headers: { default: new docx.Header({ children: [new Paragraph('Draft')] }) } }],
  });
  const bytes = await docx.Packer.toBuffer(word);
  const read = await readerOf({ 'a.docx': bytes, 'mailed.docx': Buffer.concat([bytes, Buffer.from('\r\n')]) });
  expect(body(await read('a.docx'))).toEqual([
    '# Lease',
    '1. Rent',
    '  1(a) Monthly',
    '  1(b) In advance',
    'Due in {--30--}{++14++} days for 80 m^(2)[footnote 1]',
    '5 [character F06D of the font Symbol]',
    '| Costs | ← |',
    '|  | a \\| b|c |',
    '[Rules](https://example.com/)',
    '[footnote 1]: Net of tax',
    '[header]: Draft',
  ]);
  expect(await read('mailed.docx')).toBe(await read('a.docx'));
  expect(await read('a.docx', { offset: 2, limit: 1 })).toMatch(/\n1\. Rent\n\[More follows.*a\.docx, offset 3\.\]$/);
});

test("a presentation gives each slide's text, tables, charts and speaker notes", async () => {
  const deck = new PptxGenJS();
  deck.addSlide().addText('Results', {}).addNotes('Thank the team');
  const second = deck.addSlide().addTable([['Region', 'Sales']]);
  second.addChart('bar', [{ name: 'North', labels: ['Q1', 'Q2'], values: [4, 7] }], {});
  second.hidden = true;
  const read = await readerOf({ 'a.pptx': await deck.write({ outputType: 'nodebuffer' }) });
  expect((await read('a.pptx')).split('\n')).toEqual([
    '[A presentation of 2 slides.]',
    '[Slide 1]',
    'Results',
    '[Speaker notes]',
    'Thank the team',
    '[Slide 2]',
    '[This slide is hidden.]',
    '| Region | Sales |',
    '[Chart]',
    '|  | Q1 | Q2 |',
    '| North | 4 | 7 |',
  ]);
});

test("a workbook's cells mean what they show, and a sheet is chosen by name or number", async () => {
  const formats = ['dd/mm/yy', '0%', '00000', '#,##0 [$€-407]', '[h]:mm', '#,##0.00'];
  const values = [45352, 0.125, 501, 1234.567, 1.5, 5926.25999999998].map(
    (value, at) => `<c s="${at + 1}"><v>${value}</v></c>`,
  );
  const data = `<sheetData>
    <row r="1"><c t="s"><v>0</v></c><c r="C1" t="inlineStr"><is><t>two\nlines</t></is></c><c r="AA1" t="b"><v>1</v></c></row>
    <row r="4">${values.join('')}</row>
    <row r="5" hidden="1"><c><f>0.1+0.2</f><v>0.30000000000000004</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>
  </sheetData><mergeCells><mergeCell ref="A1:B1"/></mergeCells>`;
  const day = '<sheetData><row><c s="1"><v>0</v></c></row></sheetData>';
  const read = await readerOf({
    'a.xlsx': await workbookOf({ Empty: '', 'Sales 2024': data }, { strings: ['R&amp;D'], formats }),
    'mac.xlsx': await workbookOf({ Days: day }, { formats, properties: 'date1904="1"' }),
  });
  expect(body(await read('a.xlsx', { pages: 'sales 2024' }))).toEqual([
    '[Sheet 2 "Sales 2024"]',
    '1 | R&D | | two<br>lines | AA: TRUE',
    '4 | 2024-03-01 | 13% {12.5%} | 00501 | 1235 € {1234.567 €} | 36:00:00 | 5926.26',
    '5 (hidden) | 0.3 {=0.1+0.2} | #DIV/0! {=1/0}',
    '[Merged cells: A1:B1]',
  ]);
  expect(body(await read('a.xlsx', { pages: '1' }))).toEqual(['[Sheet 1 "Empty": no text]']);
  expect(await failure(read('a.xlsx', { pages: 'Costs' }))).toContain('Empty, Sales 2024');
  expect(await read('mac.xlsx')).toContain('1 | 1904-01-01');
});

test('a first look at a workbook shows the top of every sheet, however long the first is', async () => {
  const sheets = ['North', 'South', 'West'].map((name) => ({
    name,
    rows: times(1200, (row) => [`${name} ${row + 1}`]),
  }));
  const read = await readerOf({ 'a.xlsx': await writeXlsx({ sheets }) });
  expect(body(await read('a.xlsx', { limit: 1 }))).toEqual(
    sheets.flatMap(({ name }, index) => [
      `[Sheet ${index + 1} "${name}"]`,
      `1 | ${name} 1`,
      `[More follows. Continue with read_file, path a.xlsx, pages ${index + 1}, offset 2.]`,
    ]),
  );
  expect(await read('a.xlsx')).toMatch(/North 333\n.*pages 1, offset 334.*South 300\n.*West 300\n/s);
  expect(await read('a.xlsx', { pages: '1', offset: 334 })).toMatch(/\n334 \| North 334\n.*North 1200$/s);
});

test('following the notes gives every line of a long document once', async () => {
  const lines = times(1500, (index) => `Order ${index + 1}`);
  const pages = times(30, (page) => times(50, (line) => textAt(lines[page * 50 + line], 20, 780 - 15 * line)).join(''));
  const read = await readerOf({ 'a.xlsx': await longWorkbook(1500), 'a.pdf': pdfOfDrawings(pages) });
  for (const path of ['a.xlsx', 'a.pdf']) {
    const parts = [];
    for (let rest = {}; rest; ) {
      parts.push(await read(path, { ...rest, limit: 620 }));
      const note = /pages ([\d-]+), offset (\d+)\.\]$/.exec(parts.at(-1));
      rest = note && { pages: note[1], offset: Number(note[2]) };
    }
    expect(parts).toHaveLength(3);
    expect(parts.join().match(/Order \d+/g)).toEqual(lines);
  }
});

function compoundOf(streams) {
  const file = CFB.utils.cfb_new();
  for (const [name, content] of Object.entries(streams)) CFB.utils.cfb_add(file, name, Buffer.from(content));
  return CFB.write(file, { type: 'buffer' });
}
const XLS = readFileSync(new URL('../../fixtures/documents/orders.xls', import.meta.url));
const workbookStream = Buffer.from(CFB.find(CFB.parse(XLS), '/Workbook').content);

test('an .xls or .ods file gives its own sheets, whatever is embedded in it', async () => {
  const embedded = Buffer.from(workbookStream.toString('latin1').replace('Outer', 'Inner'), 'latin1');
  const rows = [
    ['Item', 'Price', 'Due'],
    ['Outer', 2.5, new Date('2024-03-01')],
  ];
  const files = {
    'a.xls': XLS,
    'holder.xls': compoundOf({
      Workbook: workbookStream,
      'Embedded object/Workbook': embedded,
      'Letter/WordDocument': 'x',
    }),
    'a.ods': await writeOds({ sheets: [{ name: 'Orders', rows }] }),
  };
  const read = await readerOf(files);
  for (const path of Object.keys(files))
    expect(body(await read(path))).toEqual([
      '[Sheet 1 "Orders"]',
      '1 | Item | Price | Due',
      '2 | Outer | 2.5 | 2024-03-01',
    ]);
});

test('a file that cannot be read gets a plain cause', async () => {
  const key = `<${'01'.repeat(32)}>`;
  const trailer = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>/ID[<01><01>]`;
  const workbook = await longWorkbook(50);
  const inSheet = workbook.indexOf('xl/sheet0.xml') + 200;
  const passwordRecord = Buffer.of(0x2f, 0, 0, 0);
  const cases = [
    [pdfOfDrawings([''], { trailer }), 'locked with a password'],
    [compoundOf({ EncryptionInfo: 'x', EncryptedPackage: 'x' }), 'locked with a password'],
    [
      compoundOf({ Workbook: Buffer.concat([workbookStream.subarray(0, 20), passwordRecord]) }),
      'locked with a password',
    ],
    [pdfOf('Cut short').subarray(0, 40), 'damaged or incomplete'],
    [workbook.subarray(0, 900), 'damaged or incomplete'],
    [Buffer.from(workbook).fill(0, inSheet, inSheet + 4), 'damaged or incomplete'],
    [compoundOf({ WordDocument: 'x' }), 'Save it as .docx or PDF'],
    [await zipOf({ mimetype: 'application/vnd.oasis.opendocument.presentation' }), 'Save it as .pptx or PDF'],
    [await zipOf({ 'photo.png': image('red.png') }), 'not a PDF, Word, PowerPoint or Excel document'],
  ];
  const read = await readerOf(Object.fromEntries(cases.map(([bytes], index) => [`file${index}`, bytes])));
  for (const [index, [, cause]] of cases.entries())
    expect(await failure(read(`file${index}`))).toMatch(new RegExp(`^file${index} could not be read: it .*${cause}`));
});
