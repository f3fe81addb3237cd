/** Runs `job` once at a time. All who call while it runs share its next run, so each gets one that began after the call. */
export function coalesce<Result>(job: () => Promise<Result>): () => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;
  return () => {
    next ??= last.then(() => {
      next = undefined;
      return job();
    });
    last = next.catch(() => {});
    return next;
  };
}
