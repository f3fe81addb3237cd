import { TOKEN_PREFIX } from '../../../shared/protocol/named-token.ts';
import { redact, splitBeforeSecret } from '../../platform/secrets/secrets.ts';

/** This many characters of a possible secret are shown at once. Otherwise every word that ends in the "s" of "sk-" would lag. */
const HARMLESS = 4;

/** Redacts a text that comes in pieces. */
export class StreamRedactor {
  /** The end of the text so far, which may yet grow into a secret, and how much of that was shown. */
  private held = '';
  private shown = '';

  /** What to search for: each known secret, and the prefix that all named tokens share. */
  private readonly needles: string[];

  constructor(private readonly secrets: readonly string[]) {
    this.needles = [...secrets, TOKEN_PREFIX];
  }

  next(piece: string, last: boolean): string {
    if (!this.held && !this.needles.some((needle) => touches(piece, needle))) return piece;
    const text = this.held + piece;
    const [ready, held] = last ? [text, ''] : splitBeforeSecret(text, this.secrets);
    const shown = held.slice(0, HARMLESS);
    const safe = redact(ready, this.secrets) + shown;
    let known = 0;
    while (known < this.shown.length && safe[known] === this.shown[known]) known++;
    this.held = held;
    this.shown = shown;
    return safe.slice(known);
  }
}

/** Whether `text` holds `secret` or ends with its start. Nearly every piece is cleared by this alone. */
function touches(text: string, secret: string): boolean {
  const first = secret.charAt(0);
  for (let at = text.indexOf(first, text.length - secret.length); at >= 0; at = text.indexOf(first, at + 1))
    if (secret.startsWith(text.slice(at))) return true;
  return text.length > secret.length && text.includes(secret);
}
