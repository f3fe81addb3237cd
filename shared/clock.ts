// Time limits that count only the time for which this process runs. A plain timer also counts the time that it spends
// suspended, and so blames a command or a model for a laptop's sleep.

const LONGEST_STEP_MS = 1000;

export interface Countdown {
  /** Starts the full time again. It is cheap enough to call for every token. */
  restart(): void;
  cancel(): void;
}

/**
 * Calls `onEnd` after `milliseconds` of running time. It counts in short steps, each for what it was meant to take, so a
 * suspension of any length uses up one step at most. Like `AbortSignal.timeout`, it does not keep the process alive.
 */
export function countDown(milliseconds: number, onEnd: () => void): Countdown {
  const steps = Math.max(Math.ceil(milliseconds / LONGEST_STEP_MS), 10);
  let stepsLeft = steps;
  const timer = setInterval(() => {
    if (--stepsLeft > 0) return;
    clearInterval(timer);
    onEnd();
  }, milliseconds / steps);
  timer.unref();
  return {
    restart() {
      // The step that is under way began before this moment, so it does not count.
      stepsLeft = steps + 1;
    },
    cancel: () => clearInterval(timer),
  };
}
