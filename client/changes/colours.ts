// Syntax colours for the lines of a diff. Only the blocks that come into sight are coloured.
import { useEffect, useMemo, useState } from 'react';
import type { Line } from '../calls/diff.tsx';
import type { Token } from '../markdown/highlighted.tsx';

const BLOCK_LINES = 300;
/** A longer block stays plain, because colouring it would hold up the page. */
const LONGEST_BLOCK = 40_000;

type Highlighter = typeof import('../markdown/highlighted.tsx');

/** Each hunk's old and new side is a text of its own, so that a comment or string ends where it does in the file. */
function blocksOf(lines: Line[]): Map<Line, Line[]> {
  const blocks = new Map<Line, Line[]>();
  let [before, after]: [Line[], Line[]] = [[], []];
  for (const line of lines) {
    if (line.sign === '@' || before.length >= BLOCK_LINES) before = [];
    if (line.sign === '@' || after.length >= BLOCK_LINES) after = [];
    if (line.before !== undefined) before.push(line);
    if (line.after !== undefined) after.push(line);
    if (line.sign !== '@') blocks.set(line, line.sign === '-' ? before : after);
  }
  return blocks;
}

function colouring(lines: Line[], language: string, { tokensByLine }: Highlighter) {
  const blocks = blocksOf(lines);
  const coloured = new Map<Line[], Token[][] | undefined>();
  return (line: Line): Token[] | undefined => {
    const block = blocks.get(line);
    if (!block) return undefined;
    if (!coloured.has(block)) {
      const text = block.map(({ text }) => text).join('\n');
      coloured.set(block, text.length > LONGEST_BLOCK ? undefined : tokensByLine(text, language));
    }
    return coloured.get(block)?.[block.indexOf(line)];
  };
}

/** Gives a line's tokens, or nothing until the highlighter has loaded. */
export function useColours(lines: Line[], path: string): (line: Line) => Token[] | undefined {
  const [highlighter, setHighlighter] = useState<Highlighter>();
  // Code that cannot be coloured, as when the page is offline, is still worth reading.
  useEffect(() => void import('../markdown/highlighted.tsx').then(setHighlighter, () => {}), []);
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  return useMemo(
    () => (highlighter ? colouring(lines, language, highlighter) : () => undefined),
    [lines, language, highlighter],
  );
}
