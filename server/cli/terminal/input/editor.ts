// The text that is being typed, with the keys of readline.
import stringWidth from 'string-width';
import type { Picture } from '../output/screen.tsx';
import { safe } from '../output/style.ts';

const graphemes = new Intl.Segmenter();

/** Each of these keys erases as far as the other would move. */
const ERASES: Record<string, string> = {
  backspace: 'left',
  delete: 'right',
  'ctrl-d': 'right',
  'ctrl-w': 'alt-left',
  'alt-backspace': 'alt-left',
  'alt-d': 'alt-right',
  'ctrl-u': 'home',
  'ctrl-k': 'end',
};

export class Editor {
  text = '';
  private cursor = 0;
  private killed = '';

  set(text: string): void {
    this.text = text;
    this.cursor = text.length;
  }

  insert(text: string): void {
    this.text = this.before + text + this.after;
    this.cursor += text.length;
  }

  /** False if the key did nothing, as Up does on the first line. */
  press(key: string): boolean {
    const [moved, erased] = [this.moveOf(key), this.moveOf(ERASES[key] ?? '')];
    if (moved !== undefined) this.cursor = moved;
    else if (erased !== undefined) {
      const text = this.eraseTo(erased);
      if (text.length > 0 && key !== 'backspace' && key !== 'delete') this.killed = text;
    } else if (key === 'ctrl-y') this.insert(this.killed);
    else if (key === 'enter' || key === 'alt-return' || key === 'shift-return') this.insert('\n');
    else if (key === 'return' && this.before.endsWith('\\')) {
      this.eraseTo(this.cursor - 1);
      this.insert('\n');
    } else return false;
    return true;
  }

  /** At most `height` rows around the cursor. Only these are laid out, so a large paste costs nothing to draw. */
  picture(width: number, height: number): Required<Picture> {
    const reach = width * height;
    // The rows start at a steady place, so that they do not shift with each key.
    const from = Math.max(Math.floor(this.cursor / reach) - 1, 0) * reach;
    const rows: string[] = [];
    let row = '';
    let x = 0;
    let cursor = { x: 0, y: 0 };
    // The added line break ends the last row, and is the cursor's place at the end.
    for (const { segment, index } of graphemes.segment(`${this.text.slice(from, this.cursor + reach)}\n`)) {
      const shown = segment.endsWith('\n') ? '' : safe(segment);
      const columns = stringWidth(shown);
      if (x + columns >= width) {
        rows.push(row);
        [row, x] = ['', 0];
      }
      if (from + index <= this.cursor) cursor = { x, y: rows.length };
      [row, x] = [row + shown, x + columns];
      if (segment.endsWith('\n')) {
        rows.push(row);
        [row, x] = ['', 0];
      }
    }
    const top = Math.max(cursor.y - height + 1, 0);
    return { rows: rows.slice(top, top + height), cursor: { x: cursor.x, y: cursor.y - top } };
  }

  private get before(): string {
    return this.text.slice(0, this.cursor);
  }

  private get after(): string {
    return this.text.slice(this.cursor);
  }

  private lineStart(at = this.cursor): number {
    return this.text.slice(0, at).lastIndexOf('\n') + 1;
  }

  private lineEnd(at = this.cursor): number {
    return `${this.text}\n`.indexOf('\n', at);
  }

  /** The start of the character, as people see one, that `at` is in. */
  private snapped(at: number): number {
    return graphemes.segment(this.text).containing(Math.max(at, 0))?.index ?? this.text.length;
  }

  private wordStart(): number {
    const words = this.before.trimEnd();
    return Math.max(words.lastIndexOf(' '), words.lastIndexOf('\n')) + 1;
  }

  private moveOf(key: string): number | undefined {
    const { cursor, text } = this;
    const inLineAt = (start: number): number =>
      this.snapped(Math.min(start + cursor - this.lineStart(), this.lineEnd(start)));
    switch (key) {
      case 'left':
      case 'ctrl-b':
        return this.snapped(cursor - 1);
      case 'right':
      case 'ctrl-f':
        return cursor + (graphemes.segment(text).containing(cursor)?.segment.length ?? 0);
      case 'ctrl-left':
      case 'alt-left':
      case 'alt-b':
        return this.wordStart();
      case 'ctrl-right':
      case 'alt-right':
      case 'alt-f':
        return cursor + (/^\s*\S*/.exec(this.after)?.[0].length ?? 0);
      case 'home':
      case 'ctrl-a':
        return this.lineStart();
      case 'end':
      case 'ctrl-e':
        return this.lineEnd();
      case 'up':
        return this.lineStart() > 0 ? inLineAt(this.lineStart(this.lineStart() - 1)) : undefined;
      case 'down':
        return this.lineEnd() < text.length ? inLineAt(this.lineEnd() + 1) : undefined;
      default:
        return undefined;
    }
  }

  private eraseTo(end: number): string {
    const [from, to] = [Math.min(end, this.cursor), Math.max(end, this.cursor)];
    const erased = this.text.slice(from, to);
    this.text = this.text.slice(0, from) + this.text.slice(to);
    this.cursor = from;
    return erased;
  }
}
