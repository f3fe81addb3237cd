// What was typed before in a workspace, for the Up and Down keys.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { tryParseJson, unlessFails } from '../../../../shared/util/unless-fails.ts';

const MOST = 500;

export class History {
  private readonly texts: string[];
  /** How far back the Up key has gone, and what was being typed before that. */
  private steps = 0;
  private unsent = '';

  /** A file that cannot be read or written, as on a full disk, must not keep a message from being sent. */
  constructor(
    private readonly file: string,
    private readonly workspace: string,
  ) {
    const lines = unlessFails(() => readFileSync(file, 'utf8').split('\n')) ?? [];
    if (lines.length > 2 * MOST) unlessFails(() => writeFileSync(file, lines.slice(-MOST).join('\n')));
    const entries = lines.map((line) => Object(tryParseJson(line)));
    this.texts = entries.filter((entry) => entry.workspace === workspace).map(({ text }) => String(text));
  }

  add(text: string): void {
    this.steps = 0;
    if (text === this.texts.at(-1)) return;
    this.texts.push(text);
    const line = `${JSON.stringify({ workspace: this.workspace, text })}\n`;
    unlessFails(() => appendFileSync(this.file, line, { mode: 0o600 }));
  }

  /** The text one step back (1) or forward (-1) from `current`. */
  step(by: 1 | -1, current: string): string {
    if (!this.shows(current)) [this.steps, this.unsent] = [0, current];
    this.steps = Math.min(Math.max(this.steps + by, 0), this.texts.length);
    return this.texts[this.texts.length - this.steps] ?? this.unsent;
  }

  /** Whether the text is the one that Up brought back, unchanged. */
  shows(text: string): boolean {
    return text === this.texts[this.texts.length - this.steps];
  }
}
