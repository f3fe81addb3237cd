/** Resolves at the first signal to stop. From then on, the process has a few seconds at most. */
export function stopRequest(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(signal, () => {
        setTimeout(() => process.exit(1), 4000);
        resolve(signal);
      });
  });
}
