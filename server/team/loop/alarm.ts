/** While the alarm is set, it rings at least this often. */
const TICK_MS = 1000;
/** A tick can be this late on a machine that is merely busy. */
const TOLERANCE_MS = 2000;

/**
 * Wakes a team when something is due. Time limits are measured between the wall-clock times of events, so it also
 * notices when that clock has moved without the server running: after a sleep, or when someone sets it.
 */
export class Alarm {
  private dueAt = Infinity;
  private checkedAt = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly ring: () => void) {}

  get isSet(): boolean {
    return this.dueAt < Infinity;
  }

  setNoLaterThan(time: number): void {
    this.dueAt = Math.min(this.dueAt, time);
  }

  start(): void {
    if (!this.isSet) return;
    this.checkedAt = Date.now();
    this.timer = setTimeout(this.ring, Math.min(this.dueAt - this.checkedAt, TICK_MS));
  }

  clear(): void {
    clearTimeout(this.timer);
    this.dueAt = Infinity;
  }

  /** How far the clock has skipped since the last check, in milliseconds. It is 0 if time has simply passed. */
  skippedTime(): number {
    if (!this.isSet) return 0;
    const passed = Date.now() - this.checkedAt;
    this.checkedAt += passed;
    return passed < -TOLERANCE_MS || passed > TICK_MS + TOLERANCE_MS ? passed : 0;
  }
}
