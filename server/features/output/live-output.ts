import { clip } from '../../../shared/util/text.ts';
import type { ToolContext } from '../../team/tool.ts';

const BATCH_MS = 50;
const MAX_LENGTH = 256 * 1024;

/** Passes a call's output to viewers in batches, and only so much of it. */
export function createLiveOutput(context: ToolContext) {
  let room = MAX_LENGTH;
  let batch = '';
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (batch) context.onOutput(batch);
    batch = '';
  }

  function show(text: string): void {
    if (room <= 0) return;
    batch += text.length < room ? text : `${clip(text, room)}\n[Too much output to show live.]\n`;
    room -= text.length;
    timer ??= setTimeout(flush, BATCH_MS);
  }

  return { show, flush };
}
