// What was sent before, for the Up and Down keys. It is never saved, so that deleting a conversation deletes its words.
export class History {
  private readonly texts: string[] = [];
  /** How far back the Up key has gone, and what was being typed before that. */
  private steps = 0;
  private unsent = '';

  add(text: string): void {
    this.steps = 0;
    if (text !== this.texts.at(-1)) this.texts.push(text);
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
