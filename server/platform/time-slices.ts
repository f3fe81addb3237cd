import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

const SLICE_MS = 5;
/** Asking the time costs more than some items do. */
const ITEMS_PER_CHECK = 16;

/** Does `work` for each item in turn, and lets the rest of the server run every few milliseconds. Items may be added meanwhile. */
export async function inSlices<Item>(items: Iterable<Item>, work: (item: Item) => unknown): Promise<void> {
  let [count, began] = [0, performance.now()];
  for (const item of items) {
    const result = work(item);
    if (result instanceof Promise) await result;
    if (++count % ITEMS_PER_CHECK !== 0 || performance.now() - began < SLICE_MS) continue;
    await yieldToEventLoop();
    began = performance.now();
  }
}
