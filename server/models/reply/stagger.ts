const waiting: (() => void)[] = [];
/** How many go on in one turn of the event loop: enough to share a commit, and more if the queue is long. */
const perTurn = (): number => Math.max(4, waiting.length / 48);
let busy = false;

function nextTurn(): void {
  busy = waiting.length > 0;
  if (busy) setImmediate(nextTurn);
  for (const resolve of waiting.splice(0, perTurn())) resolve();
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
