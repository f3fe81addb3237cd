// The terminal's two parts: what has been printed, which scrolls as any output does, and the live rows below it.
import { Writable } from 'node:stream';
import { Box, type Instance, render, Text, useCursor, useStdout } from 'ink';
import type { ReactNode } from 'react';
import stringWidth from 'string-width';

export interface Picture {
  /** Each is cut to the window's width. */
  rows: string[];
  cursor?: { x: number; y: number };
}

const { stderr } = process;

export const windowSize = (): { width: number; height: number } => ({
  width: stderr.columns || 80,
  height: stderr.rows || 24,
});

/** Ink wipes the scrollback when its rows do not fit a window that has shrunk, so it is told only the width. */
class Canvas extends Writable {
  readonly isTTY = true;

  get columns(): number {
    return windowSize().width;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    stderr.write(chunk);
    done();
  }
}

export class Screen {
  private readonly ink: Instance;
  private shown: Picture & { width: number } = { rows: [], width: 0 };
  private write?: (text: string) => void;

  constructor() {
    const stdout = new Canvas() as unknown as NodeJS.WriteStream;
    // The caller paces the frames.
    this.ink = render(<this.Live rows={[]} />, { stdout, maxFps: 1000 });
  }

  /** Prints `settled` for good, and replaces the live rows. */
  draw(settled: string[], picture: Picture): void {
    const { width } = windowSize();
    if (width < this.shown.width) this.eraseReflowed(width);
    this.shown = { ...picture, width };
    this.ink.rerender(<this.Live {...picture} />);
    if (settled.length > 0) this.write?.(`${settled.join('\n')}\n`);
  }

  close(): void {
    this.ink.clear();
    this.ink.unmount();
  }

  /** A window that gets narrower breaks the live rows into more rows than Ink will erase. */
  private eraseReflowed(width: number): void {
    const { rows, cursor = { x: 0, y: rows.length } } = this.shown;
    const addedTo = (row: string): number =>
      Math.max(Math.ceil(Math.min(stringWidth(row), this.shown.width) / width) - 1, 0);
    const added = rows.slice(0, cursor.y).reduce((sum, row) => sum + addedTo(row), Math.floor(cursor.x / width));
    stderr.write(`${added > 0 ? `\x1b[${added}A` : ''}\r\x1b[J`);
  }

  private readonly Live = ({ rows, cursor }: Picture): ReactNode => {
    this.write = useStdout().write;
    useCursor().setCursorPosition(cursor);
    return (
      <Box flexDirection="column">
        {rows.map((row, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row is known only by its place
          <Text key={index} wrap="truncate">
            {row || ' '}
          </Text>
        ))}
      </Box>
    );
  };
}
