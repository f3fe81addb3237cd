/** Jobs that share a key run one after another, in the order of their calls. Without keys, all of them do. */
export function createTurns() {
  const latest = new Map<string, Promise<unknown>>();
  return async <Result>(job: () => Result | Promise<Result>, keys: readonly string[] = ['']): Promise<Result> => {
    const turn = Promise.allSettled(keys.map((key) => latest.get(key))).then(() => job());
    for (const key of keys) latest.set(key, turn);
    try {
      return await turn;
    } finally {
      for (const key of keys) if (latest.get(key) === turn) latest.delete(key);
    }
  };
}
