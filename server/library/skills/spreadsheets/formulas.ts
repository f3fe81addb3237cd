// Calculates a workbook's formulas.
import { readFileSync } from 'node:fs';
import type { Model } from '@ironcalc/wasm';
import { type CellValue, dateToSerial, type WriteSheet } from 'hucre';
import type { Value } from './rows.ts';

/** Rows and columns count from 0 here, and from 1 in the engine. */
export interface Result<Sheet> {
  sheet: Sheet;
  row: number;
  column: number;
  value: Value;
  isError: boolean;
  /** It gives several values, which Excel would spill into the cells around it. */
  spills: boolean;
}

/** The codes of Excel's TYPE function. */
const TYPES = { number: 1, boolean: 4, error: 16 };
/** The engine gives a number only as text, so it is asked for all 15 digits. */
const ALL_DIGITS = '0.00000000000000E+00';

/** As a person would type it. An apostrophe keeps text from being taken for a number or a formula. */
function inputOf(value: CellValue): string {
  if (value instanceof Date) return String(dateToSerial(value));
  return typeof value === 'string' ? `'${value}` : String(value);
}

function resultAt(model: Model, sheet: number, row: number, column: number): Omit<Result<never>, 'sheet'> {
  const place = [sheet, row + 1, column + 1] as const;
  model.updateRangeStyle({ sheet, row: row + 1, column: column + 1, width: 1, height: 1 }, 'num_fmt', ALL_DIGITS);
  const [type, text] = [model.getCellType(...place), model.getFormattedCellValue(...place)];
  const value = { [TYPES.number]: Number(text), [TYPES.boolean]: text === 'TRUE' }[type] ?? text;
  const shape = model.getCellArrayStructure(...place);
  const spills = typeof shape === 'object' && 'DynamicAnchor' in shape && shape.DynamicAnchor.some((side) => side > 1);
  return { row, column, value, isError: type === TYPES.error, spills };
}

export async function calculate<Sheet extends Pick<WriteSheet, 'name' | 'rows' | 'cells'>>(
  sheets: readonly Sheet[],
): Promise<Result<Sheet>[]> {
  const formulas = sheets.flatMap((sheet, index) =>
    [...(sheet.cells ?? [])].flatMap(([place, { formula }]) => {
      const [row = 0, column = 0] = place.split(',').map(Number);
      return formula === undefined ? [] : { sheet, index, row, column, formula };
    }),
  );
  if (formulas.length === 0) return [];

  const { initSync, Model } = await import('@ironcalc/wasm');
  initSync({ module: readFileSync(new URL(import.meta.resolve('@ironcalc/wasm/wasm_bg.wasm'))) });
  const model = new Model('Workbook', 'en', 'UTC', 'en');
  model.pauseEvaluation();
  for (const [index, { name, rows = [] }] of sheets.entries()) {
    if (index > 0) model.newSheet();
    model.renameSheet(index, name);
    for (const [row, values] of rows.entries())
      for (const [column, value] of values.entries())
        if (value !== null) model.setUserInput(index, row + 1, column + 1, inputOf(value));
  }
  for (const { index, row, column, formula } of formulas) model.setUserInput(index, row + 1, column + 1, `=${formula}`);
  model.evaluate();
  return formulas.map(({ sheet, index, row, column }) => ({ sheet, ...resultAt(model, index, row, column) }));
}
