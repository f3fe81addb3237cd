// Everything that a tool says passes through here. Text is redacted before it is cut, so no cut leaves half a secret.
import { Refusal } from '../../shared/refusal.ts';
import { clip } from '../../shared/text.ts';
import type { Tool, ToolContext } from '../team/ports.ts';
import { explain } from '../workspace/paths.ts';
import { redact, splitBeforeSecret } from '../workspace/secrets.ts';
import { endsOf, MAX_BYTES, type Page, pageOf, type Window, withNote } from './cut.ts';
import { createLiveOutput } from './live-output.ts';
import { createSavedOutput, OUTPUT_PREFIX } from './saved-output.ts';

const MAX_SAVED_BYTES = 8 * 1024 * 1024;
/** Enough of a stream to cut its start or end from, and for any message with its notes. */
const KEPT_LENGTH = MAX_BYTES + 1000;
const NOT_SAVED = 'The rest could not be saved to disk.';

export function createOutput(dataFolder: string, secrets: () => readonly string[]) {
  const store = createSavedOutput(dataFolder);
  const clean = (text: string) => redact(text, secrets());
  const page = (text: string, path: string, window: Window): Page => pageOf(clean(text), path, window);

  return {
    page,
    readSaved: store.read,
    erase: store.erase,

    /** The first page of a search's lines. If there are more, all are saved. */
    firstPage(lines: string[], warning: string | undefined, { conversation, call }: ToolContext): string {
      const text = clean(lines.join('\n'));
      let { shown, to } = pageOf(text, OUTPUT_PREFIX + call, {});
      if (to !== Infinity) {
        const saved = store.open(conversation, call);
        saved.append(text);
        saved.close();
        if (saved.failed) shown = withNote(text.slice(0, to), NOT_SAVED);
      }
      return warning ? withNote(shown, warning) : shown;
    },

    /** Takes a command's output as it comes: shows it to viewers, saves it, and keeps both ends for the model. */
    capture(context: ToolContext) {
      const path = OUTPUT_PREFIX + context.call;
      const saved = store.open(context.conversation, context.call);
      const live = createLiveOutput(context);
      let head = '';
      let tail = '';
      let held = '';
      let bytes = 0;
      let unsavedLength = 0;

      function take(text: string): void {
        live.show(text);
        if (head.length < KEPT_LENGTH) head += text;
        tail = (tail + text).slice(-KEPT_LENGTH);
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
        text: (): string =>
          endsOf(head, tail, (offset) =>
            saved.failed ? NOT_SAVED : `Read it with read_file, path ${path}, offset ${offset}.`,
          ),
      };
    },

    /** Covers what a tool says in its own words too, since those repeat its arguments. */
    guard: <Args>(tool: Tool<Args>): Tool<Args> => ({
      ...tool,
      run: (args, context) =>
        tool.run(args, context).then(
          (result) => (typeof result === 'string' ? clean(result) : { ...result, text: clean(result.text) }),
          (error: unknown) => {
            if (error instanceof Refusal) throw new Refusal(error.code, clean(error.message));
            throw new Error(clip(clean(error instanceof Error ? explain(error) : String(error)), KEPT_LENGTH));
          },
        ),
    }),
  };
}
