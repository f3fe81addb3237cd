// Lays a diff's lines out in rows, with each comment below its line.
import type { Line } from '../calls/diff.tsx';
import type { Comment } from './comments.ts';

/** One line across the whole width, or the old and the new side. */
export type Cells = [Line] | [Line | undefined, Line | undefined];

export type Row = { key: string } & ({ cells: Cells } | { comment: Comment; detached: boolean });

/** Each removed line faces the line that took its place. */
export function sideBySide(lines: Line[]): Cells[] {
  const rows: Cells[] = [];
  /** The first row whose new side is still free. */
  let free = 0;
  for (const line of lines) {
    if (line.sign === '-') rows.push([line, undefined]);
    else if (line.sign === '+') rows[free] = [rows[free++]?.[0], line];
    // A note that a line has no line break comes between the two.
    else if (!line.text.startsWith('\\') || line.sign === ' ')
      free = rows.push(line.sign === '@' ? [line] : [line, line]);
  }
  return rows;
}

/** The team may have moved the line since, so this is the nearest one with its text. */
function lineOf(lines: Line[], { side, line, code }: Comment): Line | undefined {
  const distance = (each: Line): number => Math.abs((each[side] ?? 0) - line);
  const same = lines.filter((each) => each.text === code && each[side] !== undefined);
  return same.sort((a, b) => distance(a) - distance(b))[0];
}

/** A comment whose line is gone comes first. */
export function rowsOf(lines: Line[], laidOut: Cells[], comments: Comment[]): Row[] {
  const below = new Map<Line | undefined, Row[]>();
  for (const comment of comments) {
    const line = lineOf(lines, comment);
    below.set(line, [...(below.get(line) ?? []), { key: comment.id, comment, detached: !line }]);
  }
  const rows = [...(below.get(undefined) ?? [])];
  for (const [place, cells] of laidOut.entries()) {
    rows.push({ key: String(place), cells });
    if (below.size > 0) for (const line of new Set(cells)) rows.push(...((line && below.get(line)) ?? []));
  }
  return rows;
}
