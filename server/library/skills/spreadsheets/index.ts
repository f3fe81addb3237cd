// The functions that the spreadsheets skill gives an agent's scripts. This is built as a file of its own, which runs in
// the sandbox. The server never loads it.
import type { ChartConfiguration } from 'chart.js';

export { readTable } from './read-table.ts';
export { groupBy, sum } from './rows.ts';
export { readSheets } from './sheets.ts';
export { markdownTable, writeCsv } from './write-text.ts';
export { writeWorkbook } from './write-workbook.ts';

/** The canvas is native code, which a script that draws nothing does without. */
export const drawChart = async (path: string, chart: ChartConfiguration): Promise<void> =>
  (await import('./chart.ts')).drawChart(path, chart);
