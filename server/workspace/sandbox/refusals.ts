const REFUSAL = /read-only file system|resource busy|cross-device link|could not (write|lock) config/i;
const LONGEST_REFUSAL = 30;

export const REFUSAL_HINT = 'The sandbox may have refused this. If it is needed, run it again with escalate.';

/** Follows a command's output for the errors that the sandbox's mounts cause. */
export function createRefusalCheck() {
  let tail = '';
  let found = false;
  return {
    read(text: string): void {
      found ||= REFUSAL.test(tail + text);
      tail = (tail + text).slice(-LONGEST_REFUSAL);
    },
    found: () => found,
  };
}
