// Everything that a tool says passes through here. Text is redacted before it is cut, so no cut leaves half a secret.
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { withoutTerminalCodes } from '../../../shared/transcript/screen-text.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { redact, splitBeforeSecret } from '../../platform/secrets/secrets.ts';
import type { Action, CallScope, ToolContext } from '../../team/tool.ts';
import { withAdvice } from './advice.ts';
import { endsOf, fits, isOnePage, MAX_BYTES, type Page, pageOf, type Window, withNote } from './cut.ts';
import { createLiveOutput } from './live-output.ts';
import { shortenLog } from './logs.ts';
import { createSavedOutput, OUTPUT_PREFIX } from './saved-output.ts';

const MAX_SAVED_BYTES = 8 * 1024 * 1024;
/** Enough of a stream's start to hold most logs whole, and enough of its end to cut a page from. */
const KEPT = { start: 1024 * 1024, end: MAX_BYTES + 1000 };
const MAX_REFUSAL_LENGTH = 2000;
const NOT_SAVED = 'The rest could not be saved to disk.';

export function createOutput({ dataFolder, secrets }: Host) {
  const store = createSavedOutput(dataFolder);
  const clean = (text: string) => redact(text, secrets());
  const page = (text: string, path: string, window: Window): Page => pageOf(clean(text), path, window);

  /** Any text, redacted. If it is too long, its first page, with all of it saved. */
  function finish(given: string, { conversation, call }: ToolContext): string {
    const text = clean(given);
    if (fits(text)) return text;
    // What a call saved while it ran must stay.
    const name = store.has(conversation, call) ? `${call}-result` : call;
    const saved = store.open(conversation, name);
    saved.append(text.length > MAX_SAVED_BYTES ? withNote(clip(text, MAX_SAVED_BYTES), 'Only 8 MB are saved.') : text);
    saved.close();
    const { shown, to } = pageOf(text, OUTPUT_PREFIX + name, {});
    return saved.failed ? withNote(text.slice(0, to), NOT_SAVED) : shown;
  }

  function cleanError(error: unknown, cut: (text: string) => string): Error {
    const message = cut(error instanceof Error ? withAdvice(error) : String(error));
    return error instanceof Refusal ? new Refusal(error.code, message) : new Error(message);
  }

  function cleanAction(action: Action): Action {
    if (!action.caution && !action.diff) return action;
    function diff(): string | undefined {
      const text = clean(action.diff?.() ?? '');
      if (fits(text)) return text || undefined;
      return withNote(text.slice(0, pageOf(text, '', {}).to), 'The change goes on, and is too long to show whole.');
    }
    return { ...action, caution: action.caution && clean(action.caution), diff };
  }

  const cleanContext = (context: ToolContext): ToolContext => ({
    ...context,
    onOutput: (text) => context.onOutput(clean(text)),
    detach: (text) => context.detach(finish(text, context)),
    consent: (action) => context.consent(cleanAction(action)),
  });

  return {
    page,
    finish,
    readSaved: async (scope: CallScope, path: string): Promise<string> =>
      withoutTerminalCodes(await store.read(scope, path)),
    erase: store.erase,

    /** Takes a command's output as it comes: shows it to viewers, saves it, and keeps both ends for the model. */
    capture(context: ToolContext, command: string) {
      const path = OUTPUT_PREFIX + context.call;
      const saved = store.open(context.conversation, context.call);
      const live = createLiveOutput(context);
      let head = '';
      let tail = '';
      let isWhole = true;
      let held = '';
      let bytes = 0;
      let unsavedLength = 0;

      function take(text: string): void {
        live.show(text);
        if (head.length < KEPT.start) head += text;
        else isWhole = false;
        tail = (tail + text).slice(-KEPT.end);
        if (bytes < MAX_SAVED_BYTES) {
          saved.append(text);
          bytes += Buffer.byteLength(text);
          return;
        }
        if (unsavedLength === 0) saved.append('\n[8 MB are saved. Only the end is added, when the command ends.]\n');
        unsavedLength += text.length;
      }

      return {
        path,
        write(chunk: string): void {
          const [ready, rest] = splitBeforeSecret(held + chunk, secrets());
          held = rest;
          if (ready) take(clean(ready));
        },
        close(): void {
          if (held) take(clean(held));
          if (unsavedLength > 0) saved.append(tail.slice(-unsavedLength));
          saved.close();
          live.flush();
        },
        text(): string {
          const howToRead = (offset: number): string =>
            saved.failed ? NOT_SAVED : `Read it with read_file, path ${path}, offset ${offset}.`;
          // A code in the middle of a secret hid it from the first cleaning.
          const start = clean(withoutTerminalCodes(head));
          if (!isWhole) return endsOf(start, clean(withoutTerminalCodes(tail)), howToRead);
          const short = saved.failed ? start : shortenLog(start, command, path);
          // The offset of a cut must count the lines of the saved output, so a shortened text is not cut as well.
          return isOnePage(short) ? short : endsOf(start, start, howToRead);
        },
      };
    },

    async aroundPrepare(_, next) {
      try {
        const prepared = await next();
        return { ...prepared, action: prepared.action && cleanAction(prepared.action) };
      } catch (error) {
        throw cleanError(error, (text) => clip(clean(text), MAX_REFUSAL_LENGTH));
      }
    },

    async aroundCall({ context }, next) {
      try {
        const result = await next(cleanContext(context));
        return typeof result === 'string' ? finish(result, context) : { ...result, text: finish(result.text, context) };
      } catch (error) {
        throw cleanError(error, (text) => finish(text, context));
      }
    },
  } satisfies Feature & Record<string, unknown>;
}
