/**
 * Resolves at the first signal to stop, or when the output can no longer be written, as after `| head`. From then on,
 * the process has a few seconds at most.
 */
export function stopRequest(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    function stop(signal: NodeJS.Signals): void {
      setTimeout(() => process.exit(1), 4000);
      resolve(signal);
    }
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
    // Node ignores the signal itself.
    process.stdout.once('error', () => stop('SIGPIPE'));
  });
}
