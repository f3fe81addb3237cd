const OPENERS = ['<think>', '<thought>'];

/** Takes reasoning out of the text of a server that leaves it there. Only a tag that opens the reply counts. */
export class ThinkTags {
  /** The rest of the reply is plain text. */
  passed = false;
  private place: 'start' | 'inside' | 'after' = 'start';
  private closer = '</think>';
  private held = '';

  constructor(private readonly startsInside: boolean) {}

  split(piece: string, last: boolean): [thought: string, text: string] {
    let rest = this.held + piece;
    let thought = '';
    this.held = '';
    if (this.place === 'start') {
      const start = rest.trimStart();
      const opener = OPENERS.find((tag) => start.startsWith(tag));
      if (!opener && !last && OPENERS.some((tag) => tag.startsWith(start))) {
        this.held = rest;
        return ['', ''];
      }
      this.passed = !opener && !this.startsInside;
      if (this.passed) return ['', rest];
      if (opener) this.closer = opener.replace('<', '</');
      rest = start.slice(opener?.length);
      this.place = 'inside';
    }
    if (this.place === 'inside') {
      const end = rest.indexOf(this.closer);
      if (end < 0) {
        const tail = rest.slice(Math.max(rest.lastIndexOf('<'), 0));
        if (!last && this.closer.startsWith(tail)) this.held = tail;
        return [rest.slice(0, rest.length - this.held.length), ''];
      }
      thought = rest.slice(0, end);
      rest = rest.slice(end + this.closer.length);
      this.place = 'after';
    }
    rest = rest.trimStart();
    this.passed = rest !== '';
    return [thought, rest];
  }
}
