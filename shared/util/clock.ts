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
  let steppedAt = performance.now();
  const timer = setInterval(() => {
    const took = performance.now() - steppedAt;
    steppedAt += took;
    // After a suspension, timers run before pending I/O. One more step lets work that has finished meanwhile report first.
    const wasSuspended = took > milliseconds / steps + LONGEST_STEP_MS;
    stepsLeft--;
    if (stepsLeft > 0 || (stepsLeft === 0 && wasSuspended)) return;
    clearInterval(timer);
    onEnd();
  }, milliseconds / steps);
  // A browser's timer is only a number.
  Object(timer).unref?.();
  return {
    restart() {
      // The step that is under way began before this moment, so it does not count.
      stepsLeft = steps + 1;
    },
    cancel: () => clearInterval(timer),
  };
}

/** `AbortSignal.timeout` in running time. */
export function timeoutSignal(milliseconds: number): AbortSignal {
  const controller = new AbortController();
  countDown(milliseconds, () => controller.abort(new DOMException('It took too long.', 'TimeoutError')));
  return controller.signal;
}

/** For a countdown that people read. */
export const secondsUntil = (time: number, now = Date.now()): number => Math.max(Math.ceil((time - now) / 1000), 0);
