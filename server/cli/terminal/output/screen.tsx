// The terminal's two parts: what has been printed, which scrolls as any output does, and the live rows below it.
import { clearScreenDown, cursorTo, moveCursor } from 'node:readline';
import { Writable } from 'node:stream';
import { Box, type Instance, render, Text, useCursor, useStdout } from 'ink';
import type { ReactNode } from 'react';
import stringWidth from 'string-width';

export interface Picture {
  /** Each is cut to the window's width. */
  rows: string[];
  cursor?: { x: number; y: number };
}

// A window that was closed takes no more output. The hang-up signal then ends the command in good order.
const stderr = process.stderr.on('error', () => {});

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
  private shown: Picture & { width: number; height: number } = { rows: [], ...windowSize() };
  private write?: (text: string) => void;

  constructor() {
    const stdout = new Canvas() as unknown as NodeJS.WriteStream;
    // The caller paces the frames.
    this.ink = render(<this.Live rows={[]} />, { stdout, maxFps: 0 });
  }

  /** Prints `settled` for good, and replaces the live rows. */
  draw(settled: string[], picture: Picture): void {
    const { width, height } = windowSize();
    if (width < this.shown.width || height < this.shown.height) this.blankLiveRows(width);
    this.shown = { ...picture, width, height };
    this.ink.rerender(<this.Live {...picture} />);
    if (settled.length > 0) this.write?.(`${settled.join('\n')}\n`);
  }

  close(): void {
    this.ink.clear();
    this.ink.unmount();
  }

  /**
   * A resized window breaks the live rows anew, and may drop those below the cursor. Ink would then erase the wrong
   * ones, so they are replaced with as many blank rows as it remembers.
   */
  private blankLiveRows(width: number): void {
    const { rows, cursor = { x: 0, y: rows.length } } = this.shown;
    const heightOf = (row: string): number => Math.ceil(Math.min(stringWidth(row), this.shown.width) / width) || 1;
    const above = rows.slice(0, cursor.y).reduce((sum, row) => sum + heightOf(row), Math.floor(cursor.x / width));
    moveCursor(stderr, 0, -above);
    cursorTo(stderr, 0);
    clearScreenDown(stderr);
    stderr.write('\n'.repeat(rows.length));
    moveCursor(stderr, 0, cursor.y - rows.length);
  }

  private readonly Live = ({ rows, cursor }: Picture): ReactNode => {
    this.write = useStdout().write;
    useCursor().setCursorPosition(cursor);
    return (
      <Box flexDirection="column">
        {rows.map((row, index) => (
          <Text key={index} wrap="truncate">
            {row || ' '}
          </Text>
        ))}
      </Box>
    );
  };
}
