/** Jobs that share a key run one after another, in the order of their calls. Without keys, all of them do. */
export function keyedMutex() {
  const latest = new Map<string, Promise<unknown>>();
  return async <Result>(job: () => Result | Promise<Result>, keys: readonly string[] = ['']): Promise<Result> => {
    const earlier = keys.flatMap((key) => latest.get(key) ?? []);
    const run = async (): Promise<Result> => job();
    const result = earlier.length > 0 ? Promise.allSettled(earlier).then(run) : run();
    for (const key of keys) latest.set(key, result);
    try {
      return await result;
    } finally {
      for (const key of keys) if (latest.get(key) === result) latest.delete(key);
    }
  };
}
