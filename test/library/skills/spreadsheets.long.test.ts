import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { read, writeXlsx } from 'hucre';
import iconv from 'iconv-lite';
import JSZip from 'jszip';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { startSkills } from './support.ts';

/** `script` runs code as the skill says to, in the sandbox. `each` gives the result or the error of each expression. */
async function startSpreadsheets(context, files) {
  needs(context, 'bwrap');
  const skills = await startSkills({ files });
  const { output: instructions } = await skills.use('activate_skill', { name: 'spreadsheets' });
  const [command, path] = /^node ".*" (\S+)$/m.exec(instructions);
  function script(code, prefix = '') {
    writeFiles(skills.muster.workspace, { [path]: code });
    return skills.run(prefix + command);
  }
  const bytesOf = (file) => readFileSync(join(skills.muster.workspace, file));
  async function each(expressions, prefix) {
    const attempts = expressions.map((code) => `await (async () => ${code})().catch((error) => error.message)`);
    const code = `(await import('node:fs')).writeFileSync('results.json', JSON.stringify([${attempts}]));`;
    const printed = await script(code, prefix);
    expect(printed).toContain('Exit code 0');
    return { printed, results: JSON.parse(bytesOf('results.json')) };
  }
  return { ...skills, instructions, script, each, bytesOf };
}

/** Counts the pixels that `matches` in a band of an image's height. */
async function countPixels(png, matches, [from, to] = [0, 1]) {
  const image = await loadImage(png);
  const brush = createCanvas(image.width, image.height).getContext('2d');
  brush.drawImage(image, 0, 0);
  const { data } = brush.getImageData(0, image.height * from, image.width, image.height * (to - from));
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (matches(data[at], data[at + 1], data[at + 2])) count++;
  return count;
}

const day = (text) => new Date(`${text}Z`);

test("the skill's own example turns a workbook into a chart and a workbook, and the chart goes into Word and slides", async (context) => {
  const orders = [
    ['Orders, first quarter'],
    [],
    ['Date', 'Region', 'Revenue'],
    [day('2026-03-31T23:30:00'), 'North', 3000.1],
    [day('2026-01-01T00:00:00'), null, 1000],
    [day('2026-03-02T00:00:00'), 'South', 0.2],
  ];
  const cells = new Map([['4,2', { formula: '500*2', formulaResult: 1000 }]]);
  const sheets = [
    { name: 'Notes', rows: [['Draft']] },
    { name: 'Orders', rows: orders, cells },
  ];
  const { instructions, script, use, run, team, bytesOf } = await startSpreadsheets(context, {
    'sales.xlsx': await writeXlsx({ sheets }),
    'outputs/sources/report.md': '# Sales\n\n## March\n\n![Revenue](revenue.png)\n',
  });

  const printed = await script(/```js\n(.*?)```/s.exec(instructions)[1], 'TZ=Pacific/Auckland ');
  expect(printed).toContain('sales.xlsx, sheet "Orders": 3 rows under the header in row 3');
  expect(printed).toContain('| 2026-01 | 1,000 |\n| 2026-03 | 3,000 |');
  // The document reader parses xlsx by itself, and not with the library that wrote it.
  const { output } = await use('read_file', { path: 'outputs/summary.xlsx' });
  expect(output).toContain(
    '2 | 2026-01 | 1000.00\n3 | 2026-03 | 3000.30\n4 | Total | 4000.30 {=SUM(B2:B3)}\n[Picture]',
  );

  const chart = bytesOf('outputs/sources/revenue.png');
  const isBar = (red, green, blue) => red === 0x2b && green === 0x5c && blue === 0x9e;
  const [upper, lower] = [await countPixels(chart, isBar, [0.4, 0.45]), await countPixels(chart, isBar, [0.75, 0.8])];
  expect(lower / upper).toBeCloseTo(2, 1);

  for (const [name, extension] of Object.entries({ 'word-documents': 'docx', 'slide-decks': 'pptx' })) {
    const [command] = /^node ".*"/m.exec((await use('activate_skill', { name })).output);
    await run(`${command} outputs/sources/report.md outputs/report.${extension}`);
  }
  for (const file of ['summary.xlsx', 'report.docx', 'report.pptx']) {
    const zip = await JSZip.loadAsync(bytesOf(`outputs/${file}`));
    expect(chart.equals(await zip.file(/media\/.*png$/)[0].async('nodebuffer')), file).toBe(true);
  }
  expect(team.all('approval.requested')).toEqual([]);
});

test('a CSV file gives the same rows however it was saved', async (context) => {
  const english = 'Shop,Zip,Day,Amount\n"Café ""Süd"",\nMünchen",01067,2026-03-04,1234.5\nZoë,80331,2026-03-25,-7\n';
  const german =
    'Shop;Zip;Day;Amount\r\n"Café ""Süd"",\r\nMünchen";01067;04.03.2026;1.234,50 €\r\nZoë;80331;25.03.2026;-7,00 €\r\n';
  const files = {
    'plain.csv': english,
    'mark.csv': `\ufeff${english}`,
    'old-mac.csv': english.replaceAll('\n', '\r'),
    'windows.csv': iconv.encode(german, 'windows-1252'),
    'unicode.txt': iconv.encode(german.replaceAll(';', '\t'), 'utf-16le', { addBOM: true }),
    'declared.csv': `sep=;\r\n${german}`,
    'titled.csv': `Sales, by shop\r\nPrinted;today\r\n\r\n${german};;;\r\n`,
    'american.csv': english
      .replace('2026-03-04,1234.5', '3/4/26,"$1,234.50"')
      .replace('2026-03-25,-7', '3/25/26,($7.00)'),
    'french.csv': german.replace('04.03.2026;1.234,50', '04/03/2026;1\u202f234,5').replace('25.03.2026', '25/03/2026'),
    'named.csv': english.replace('2026-03-04', '4-Mar-26').replace('2026-03-25', '"March 25, 2026"'),
  };
  const { each } = await startSpreadsheets(context, {
    ...files,
    'japanese.csv': iconv.encode('店舗,売上\n東京の本店です,５\nおおさか支店,7\n', 'shift_jis'),
  });
  const { results } = await each([...Object.keys(files), 'japanese.csv'].map((file) => `readTable('${file}')`));
  for (const [index, file] of Object.keys(files).entries())
    expect(results[index], file).toEqual([
      { Shop: 'Café "Süd",\nMünchen', Zip: '01067', Day: '2026-03-04', Amount: 1234.5 },
      { Shop: 'Zoë', Zip: '80331', Day: '2026-03-25', Amount: -7 },
    ]);
  expect(results.at(-1)[0]).toEqual({ 店舗: '東京の本店です', 売上: 5 });
});

test('what is ambiguous, damaged or misspelt stops the script with its cause', async (context) => {
  const { each, script, muster } = await startSpreadsheets(context, {
    'unclear.csv': 'Day;Amount\n01/02/2026;1.234\n',
    'stray.csv': 'Item,Units,Price\na,1,$5\nb,n/a,€6\nc,ten,$7\nd,4,$8\nTotal,5,\n',
    'quote.csv': 'Item,Units\n"a,1\nb,2\n',
    'shifted.csv': 'Item,Units\na,1\nb,c,2\nd,3\n',
    'one.csv': 'Amount\n1,5\n2,5\n',
    'cut.xlsx': (await writeXlsx({ sheets: [{ name: 'A', rows: [[1]] }] })).slice(0, 900),
  });
  const sheet = (cell) => `writeWorkbook('out.xlsx', [{ name: 'A', rows: [{ X: 1, Y: ${cell} }] }])`;
  const bars = (data) =>
    `drawChart('out.png', { type: 'bar', data: { labels: ['a', 'b'], datasets: [{ data: ${data} }] } })`;
  const cases = [
    [`readTable('unclear.csv')`, /"1.234" in the column Amount can be read in two ways. Pass { decimal/],
    [`readTable('unclear.csv', { decimal: ',' })`, /"01\/02\/2026" .* Pass { dates: 'dmy' } or { dates: 'mdy' }/],
    [`JSON.stringify(await readTable('unclear.csv', { decimal: ',', dates: 'dmy' }))`, /"2026-02-01","Amount":1234}/],
    [`JSON.stringify(await readTable('unclear.csv', { text: ['Day', 'Amount'] }))`, /"01\/02\/2026","Amount":"1.234"/],
    [`sum(await readTable('stray.csv'), 'Units')`, /Cannot add ten/],
    [`sum(await readTable('stray.csv'), 'Price')`, /Cannot add \$5/],
    [`groupBy(await readTable('stray.csv'), 'item')`, /item is undefined in {"Item"/],
    [`readTable('quote.csv')`, /quote in row 2 that is not closed/],
    [`readTable('shifted.csv')`, /Row 3 has more cells than the header/],
    [`readTable('one.csv')`, /Row 2 does not look like a header/],
    [`readTable('cut.xlsx')`, /cut.xlsx cannot be read: .*damaged/],
    [sheet('0 / 0'), /rows\[0\] has NaN in the column Y/],
    [sheet(`{ formula: 'SUMME(A2)' }`), /A!B2 =SUMME\(A2\) gives #NAME\?/],
    [sheet(`{ formula: 'SUM(A2' }`), /brackets/],
    [sheet(`{ formula: 'A1:A2' }`), /several values/],
    [sheet(`{ value: 1, colour: 'red' }`), /colour: 'red' } in the column Y/],
    [bars('[1, undefined]'), /undefined at index 1/],
    [bars('[1]'), /1 values, and there are 2 labels/],
  ];
  const { results, printed } = await each(cases.map(([code]) => code));
  for (const [index, [code, message]] of cases.entries()) expect(results[index], code).toMatch(message);
  expect(printed).toContain('"Units": 3 number, 1 empty, 1 text (row 4: "ten")');
  expect(printed).toMatch(/perhaps a total.*\n +row 6: "Total"/);
  expect(['out.xlsx', 'out.png'].filter((file) => existsSync(join(muster.workspace, file)))).toEqual([]);
  expect(await script(`\nawait readTable('stray.csv', { sheet: 'Q1' });`)).toMatch(
    /^Error: stray.csv has no sheet "Q1".*\n +at .*analysis.mjs:2:\d+\n.*Exit code 1/,
  );
});

test("a workbook's merged labels, 1904 dates, postcodes and uncalculated formulas are read", async (context) => {
  const rows = [
    ['Region', 'Day', 'Units', 'Value', 'Zip'],
    ['North', day('2026-02-01T00:00:00'), 2, null, 1067],
    [null, day('2026-02-02T08:15:00'), '3', null, 80331],
  ];
  const cells = new Map([1, 2].map((row) => [`${row},3`, { formula: `C${row + 1}*'Unit price'!A1` }]));
  for (const row of [1, 2]) cells.set(`${row},4`, { value: rows[row][4], style: { numFmt: '00000' } });
  const merges = [{ startRow: 1, endRow: 2, startCol: 0, endCol: 0 }];
  const sheets = [
    { name: 'Unit price', rows: [[1.25]], hidden: true },
    { name: 'Orders', rows, cells, merges },
  ];
  const { each } = await startSpreadsheets(context, { 'a.xlsx': await writeXlsx({ sheets, dateSystem: '1904' }) });
  const { results } = await each([`readTable('a.xlsx')`, `readSheets('a.xlsx')`]);
  expect(results[0]).toEqual([
    { Region: 'North', Day: '2026-02-01', Units: 2, Value: 2.5, Zip: '01067' },
    { Region: 'North', Day: '2026-02-02 08:15:00', Units: 3, Value: 3.75, Zip: '80331' },
  ]);
  expect(results[1]['Unit price']).toEqual([[1.25]]);
});

test('the agent is told of hidden rows in each kind of workbook, and can leave them out', async (context) => {
  const rows = [
    ['Item', 'Units'],
    ['A', 1],
    ['B', 20],
    ['B', 20],
    ['C', 300],
  ];
  const rowDefs = new Map([2, 3].map((row) => [row, { hidden: true }]));
  const sheets = [
    { name: 'Draft', rows: [['Old']], hidden: true },
    { name: 'Orders', rows, rowDefs },
  ];
  // The same, written by xlwt and odfpy. In the second, the header is a print title and three rows are a group.
  const fixture = (name) => readFileSync(new URL(`../../fixtures/documents/${name}`, import.meta.url));
  const files = {
    'a.xlsx': await writeXlsx({ sheets }),
    'a.xls': fixture('hidden-rows.xls'),
    'a.ods': fixture('hidden-rows.ods'),
  };
  const { each, use } = await startSpreadsheets(context, files);
  for (const path of Object.keys(files)) {
    const { printed, results } = await each([
      `sum(await readTable('${path}'), 'Units')`,
      `sum(await readTable('${path}', { visibleOnly: true }), 'Units')`,
      `(await readSheets('${path}')).Orders`,
    ]);
    expect(results).toEqual([341, 301, rows]);
    expect(printed).toContain('  Included, but hidden: 2 (rows 3, 4).');
    expect(printed).toContain('  Left out, as hidden: 2 (rows 3, 4).');
    expect(printed).toContain('"Draft": Included, but the whole sheet is hidden.');
    expect(printed).toContain('"Orders": Included, but hidden: 2 (rows 3, 4).');
    expect((await use('read_file', { path })).output).toContain('2 | A | 1\n3 (hidden) | B | 20');
  }
});

test('text stays text in a workbook, a CSV file and the table of a Word file', async (context) => {
  const texts = ['=1+1', '@SUM(A1)', '007', '#N/A', '<b>a|b</b> *c* &amp; [d](e)', '_x0041_', '2026-02-30'];
  const { script, use, run, bytesOf } = await startSpreadsheets(context);
  await script(`
    import { writeFileSync } from 'node:fs';
    const rows = ${JSON.stringify(texts)}.map((Text) => ({ Text, Number: -1, Day: '2026-03-01' }));
    const counts = [{ Count: { formula: '=MAXIFS(A!B:B,A!A:A,"007")&" IFS("' } }, { Count: { formula: 'SUM(A!B2:B4*2)' } }];
    await writeWorkbook('a.xlsx', [{ name: 'A', rows }, { name: 'B', rows: counts }]);
    writeCsv('a.csv', rows);
    writeFileSync('a.md', markdownTable(rows));`);

  const zip = await JSZip.loadAsync(bytesOf('a.xlsx'));
  const [first, second] = await Promise.all(zip.file(/worksheets\/sheet\d/).map((part) => part.async('string')));
  expect(first.match(/<c r="A\d"[^>]* t="(s|inlineStr)"/g)).toHaveLength(texts.length + 1);
  expect(first).toMatch(/<c r="C2" s="\d+"><v>46082<\/v>/);
  expect(second.replaceAll('&quot;', '"')).toContain(
    '<f>_xlfn.MAXIFS(A!B:B,A!A:A,"007")&amp;" IFS("</f><v>-1 IFS(</v>',
  );
  expect(second).toContain('<f t="array" ref="A3">SUM(A!B2:B4*2)</f><v>-6</v>');
  expect(`${bytesOf('a.csv')}`).toMatch(/^\ufeffText,Number,Day\r\n'=1\+1,-1,2026-03-01\r\n'@SUM/);

  const [command] = /^node ".*"/m.exec((await use('activate_skill', { name: 'word-documents' })).output);
  await run(`${command} a.md a.docx`);
  for (const path of ['a.xlsx', 'a.docx']) {
    const { output } = await use('read_file', { path });
    for (const text of texts) expect(output, path).toContain(`| ${text} | -1 |`);
  }
});

test('one cell can be formatted, a total is bold, and the results of every sheet are printed', async (context) => {
  const { script, use, bytesOf } = await startSpreadsheets(context);
  const printed = await script(`
    const share = { Key: 'Share', Value: { value: 0.25, format: '0.0%', bold: true } };
    const summary = [share, { Key: 'Third', Value: { formula: 'Days!A32/3', format: '0' } }];
    const days = Array.from({ length: 30 }, (_, index) => ({ Day: { formula: index + '+1' } }));
    await writeWorkbook('a.xlsx', [
      { name: 'Summary', rows: summary, formats: { Value: '0.00' } },
      { name: 'Days', rows: days, total: { Day: { formula: 'SUM(A2:A31)' } } },
    ]);
    console.log(markdownTable([share]));`);
  expect(printed).toMatch(/Summary!B3 .* gives 155\n.*Days has 11 formulas before.*Days!A32 .* gives 465/s);
  expect(printed).toContain('| Share | **25.0%** |');
  expect((await use('read_file', { path: 'a.xlsx' })).output).toContain('2 | Share | 25.0%\n3 | Third | 155 {=');
  const { sheets } = await read(bytesOf('a.xlsx'), { readStyles: true });
  const bold = sheets.map(({ cells }) => [...cells].filter(([, { style }]) => style?.font?.bold).map(([at]) => at));
  expect(bold).toEqual([
    ['0,0', '0,1', '1,1'],
    ['0,0', '31,0'],
  ]);
});

test('a chart has text on a computer without fonts, and never boxes in place of letters', async (context) => {
  const { each, bytesOf } = await startSpreadsheets(context);
  const titled = (file, text) =>
    `drawChart('${file}', { type: 'pie', data: { labels: ['a'], datasets: [{ data: [1] }] }, options: { plugins: { title: { text: '${text}' } } } })`;
  const { results } = await each(
    [titled('thin.png', 'ііі łłł'), titled('wide.png', 'ЖЖЖ ΩΩΩ'), titled('none.png', '売上 €')],
    'DISABLE_SYSTEM_FONTS_LOAD=1 ',
  );
  const ink = (file) => countPixels(bytesOf(file), (red) => red < 100, [0, 0.1]);
  expect(await ink('wide.png')).toBeGreaterThan(1.5 * (await ink('thin.png')));
  expect(results[2]).toContain('No font on this computer has 売 上.');
});
