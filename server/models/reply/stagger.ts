const waiting: (() => void)[] = [];
/** How many replies continue in one turn of the event loop: enough to share a commit, and more if the queue is long. */
const perTurn = (): number => Math.max(4, waiting.length / 48);
let busy = false;

function nextTurn(): void {
  busy = waiting.length > 0;
  if (busy) setImmediate(nextTurn);
  for (const resolve of waiting.splice(0, perTurn())) resolve();
}

/**
 * Spreads replies that end together over several turns of the event loop. Handling a finished reply costs as much as
 * a hundred tokens, so a burst of them would delay other agents' tokens and the user's commands.
 */
export async function stagger(): Promise<void> {
  if (busy) return new Promise((resolve) => waiting.push(resolve));
  busy = true;
  setImmediate(nextTurn);
}
