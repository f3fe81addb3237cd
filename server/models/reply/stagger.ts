const waiting: (() => void)[] = [];
/** The share of the waiting replies that go on in one turn of the event loop, so that a long queue still drains. */
const SHARE = 1 / 16;
let busy = false;

function nextTurn(): void {
  busy = waiting.length > 0;
  if (busy) setImmediate(nextTurn);
  for (const resolve of waiting.splice(0, Math.ceil(waiting.length * SHARE))) resolve();
}

/**
 * Lets a reply that has ended go on: at once if it is alone, and otherwise in its turn. What follows a reply costs as
 * much as a hundred tokens, so many that ended together would hold up other agents' tokens and the user's commands.
 */
export async function stagger(): Promise<void> {
  if (busy) return new Promise((resolve) => waiting.push(resolve));
  busy = true;
  setImmediate(nextTurn);
}
