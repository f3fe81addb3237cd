// The person's keys and pastes. Node's parser is used because Ink's knows no pastes, and takes Backspace for Delete.
import { emitKeypressEvents, type Interface, type Key } from 'node:readline';
import type { ReadStream } from 'node:tty';

export interface Listener {
  /** A key by name, such as `left`, `ctrl-w` or `alt-return`. */
  onKey(name: string): void;
  /** Characters that were typed or pasted. */
  onText(text: string): void;
}

const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' };
const PASTE_END = '\x1b[201~';
/** What terminals that tell Shift-Enter from Enter send for it. */
const SHIFT_RETURN = '\x1b[13;2u';
/** How long Escape waits to see whether it begins another key's code. */
const ESCAPE_MS = 50;

function nameOf({ name = '', sequence, ctrl, meta, shift }: Key): string {
  if (sequence === SHIFT_RETURN) return 'shift-return';
  if (name === 'escape') return name;
  return `${ctrl ? 'ctrl-' : ''}${meta ? 'alt-' : ''}${shift ? 'shift-' : ''}${name}`;
}

/** Takes the keyboard, until the returned function is called. */
export function takeKeyboard(input: ReadStream, listener: Listener): () => void {
  let pasted: string[] | undefined;
  let isReleased = false;

  /** One read can hold many keys. Each gets a turn of the event loop, so that what it sends goes out before the next. */
  function inTurn(deliver: () => void): void {
    setImmediate(() => isReleased || deliver());
  }

  /** A paste that ends in half a terminal code makes the parser miss the end, so that is looked for in the text. */
  function addToPaste(pieces: string[], { sequence = '' }: Key): void {
    pieces.push(sequence);
    if (!pieces.slice(-PASTE_END.length).join('').endsWith(PASTE_END)) return;
    pasted = undefined;
    inTurn(() => listener.onText(pieces.join('').slice(0, -PASTE_END.length).replace(/\r\n?/g, '\n')));
  }

  function onKeypress(text: string | undefined, key: Key): void {
    if (pasted) addToPaste(pasted, key);
    else if (key.name === 'paste-start') pasted = [];
    else if (text && !/\p{Cc}/u.test(text)) inTurn(() => listener.onText(text));
    else inTurn(() => listener.onKey(nameOf(key)));
  }

  function release(): void {
    isReleased = true;
    process.off('exit', release);
    process.stderr.write(BRACKETED_PASTE.off);
    input.off('keypress', onKeypress).setRawMode(false).pause();
  }

  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  // A window that was closed cannot be read or set any more.
  input.on('error', () => {});
  input.on('keypress', onKeypress).setRawMode(true).resume();
  process.stderr.write(BRACKETED_PASTE.on);
  process.on('exit', release);
  return release;
}
