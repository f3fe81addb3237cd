import { callWords } from '../../shared/transcript/call-words.ts';
import { headline } from '../../shared/util/text.ts';
import { tryParseJson } from '../../shared/util/unless-fails.ts';
import type { RoundDraft } from '../conversation/live-conversation.ts';

/** A name and its text in JSON. Text that is still being written is taken up to its last whole character. */
const TEXT_FIELD = /"(\w+)"\s*:\s*("[^"\\]*(?:\\(?:u[\da-fA-F]{4}|[^u])[^"\\]*)*)/g;

/**
 * The call that a model is writing: a title such as "Write src/cart.js", and the text that it has got to, such as the
 * file's content. The draft has a line for each call, with its tool, a space and its arguments so far.
 */
export function draftCall(draft?: RoundDraft): { title: string; text: string } | undefined {
  if (!draft?.tool) return undefined;
  const line = draft.tool.slice(draft.tool.lastIndexOf('\n') + 1);
  const [tool = ''] = line.split(' ', 1);
  const fields = Array.from(line.matchAll(TEXT_FIELD), ([, name, text]) => [name, tryParseJson(`${text}"`) ?? '']);
  const { verb, subject } = callWords({ tool, arguments: JSON.stringify(Object.fromEntries(fields)) });
  const text = String(fields.at(-1)?.[1] ?? '');
  return { title: `${verb} ${subject}`, text: headline(text, 200) === subject ? '' : text };
}
