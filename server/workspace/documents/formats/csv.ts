// CSV files, with commas, semicolons, tabs or bars between their cells. Every cell stays as it is written.
import { parseCsv } from 'hucre/csv';
import type { Document } from '../document.ts';
import { rowLine } from './cells.ts';

/** Excel takes the separator from such a first line. */
const SEPARATOR_LINE = /^sep=(.)\r?\n/;

export function openCsv(text: string, maxRows: number): Document {
  const delimiter = SEPARATOR_LINE.exec(text)?.[1];
  return {
    kind: 'A table',
    unit: 'sheet',
    count: 1,
    sheets: [{ name: '', hidden: false }],
    async *lines() {
      const options = { delimiter, maxRows, skipEmptyRows: true, typeInference: false };
      for (const [index, cells] of parseCsv(text.replace(SEPARATOR_LINE, ''), options).entries()) {
        const line = rowLine(index + 1, cells.map(String));
        if (line) yield line;
      }
    },
  };
}
