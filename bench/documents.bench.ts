// Each row is a whole turn with one read. Documents are parsed in a process of their own, whose CPU time is left out.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { times } from '../test/support/model.ts';
import { longWorkbook, pdfOfDrawings, textAt } from '../test/workspace/documents/samples.ts';
import { startCaller } from './support/drive.ts';
import { tenfold } from './support/tenfold.ts';

/** Each case is an action, a call, and text that its result must hold. The first is made once, on a new server. */
async function noteReads(muster, note, cases) {
  for (const [index, [action, tool, args, expected]] of cases.entries()) {
    note(action, 'WebSocket', await muster.callCost(tool, args, { count: index === 0 ? 1 : 5 }));
    expect(muster.told).toContain(expected);
  }
  await muster.kill('SIGTERM');
}

test('a PDF', () =>
  tenfold('pages of 40 lines in a PDF', 30, async (count, note) => {
    const lineAt = (page, line) =>
      textAt(`Clause ${page + 1}.${line + 1} says what each party owes, and by when.`, 20, 760 - 18 * line);
    const pages = times(count, (page) => times(40, (line) => lineAt(page, line)).join(''));
    const path = 'a.pdf';
    await noteReads(await startCaller({ files: { [path]: pdfOfDrawings(pages) } }), note, [
      ['one page, with the reader’s start', 'read_file', { path, pages: '1' }, 'Clause 1.40'],
      ['the first page', 'read_file', { path, pages: '1' }, 'Clause 1.40'],
      ['the last page', 'read_file', { path, pages: `${count}` }, `Clause ${count}.40`],
      ['as much as one result holds', 'read_file', { path }, 'More follows'],
      ['a search of every page', 'search_files', { path, pattern: `Clause ${count}.40` }, `page ${count}:`],
    ]);
  }));

test('a workbook', () =>
  tenfold('rows of 6 cells in a workbook', 10_000, async (count, note) => {
    const path = 'a.xlsx';
    await noteReads(await startCaller({ files: { [path]: await longWorkbook(count) } }), note, [
      ['five rows, with the reader’s start', 'read_file', { path, limit: 5 }, 'Order 5 '],
      ['the first five rows', 'read_file', { path, limit: 5 }, 'Order 5 '],
      ['the last five rows', 'read_file', { path, offset: count - 4 }, `Order ${count} `],
      ['as much as one result holds', 'read_file', { path }, 'More follows'],
      ['a search of every row', 'search_files', { path, pattern: `Order ${count} ` }, `sheet 1:${count} `],
    ]);
  }));

test('a log', () =>
  tenfold('MB in a log', 100, async (megabytes, note) => {
    const muster = await startCaller();
    const path = 'a.log';
    const LINES_PER_MB = 10_000;
    const lines = Buffer.from(`${'GET /orders 200 '.padEnd(99, '.')}\n`.repeat(LINES_PER_MB - 1));
    for (let index = 1; index <= megabytes; index++) {
      appendFileSync(join(muster.workspace, path), lines);
      appendFileSync(join(muster.workspace, path), `${`End of part ${index} `.padEnd(99, '.')}\n`);
    }
    const middle = Math.ceil(megabytes / 2);
    await noteReads(muster, note, [
      ['five lines, on a new server', 'read_file', { path, limit: 5 }, 'GET'],
      ['the first five lines', 'read_file', { path, limit: 5 }, 'GET'],
      ['the last five lines', 'read_file', { path, offset: -5 }, `part ${megabytes} `],
      ['five lines in the middle', 'read_file', { path, offset: middle * LINES_PER_MB, limit: 5 }, `part ${middle} `],
    ]);
  }));
