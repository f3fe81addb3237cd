import type { OutsideAgent } from '../../models/agents/outside-agent.ts';
import { ModelError } from '../../team/ports.ts';

/** What went wrong with an agent's program. `stderr` is the end of what it wrote there. */
export type Failure = { stderr: string } & (
  | { kind: 'missing' }
  /** It answered a request with an error. */
  | { kind: 'refused'; error: { code: number; message: string; data?: unknown } }
  | { kind: 'died'; exit: number | string; wasStarting: boolean }
  | { kind: 'hung'; seconds: number }
  | { kind: 'garbled'; line: string }
);

/** The failure in plain words. A `temporary` one is tried again in a new process. */
export function failureOf(failure: Failure, { spec: { title, command } }: OutsideAgent): ModelError {
  const said = failure.stderr.trim() && ` It said: ${failure.stderr.trim().slice(-500)}`;
  switch (failure.kind) {
    case 'missing':
      return new ModelError('fatal', `${title} is not installed: there is no program ${command}.`, { refused: true });
    case 'refused':
      return new ModelError('fatal', `${title} answered with an error: ${failure.error.message}`, { refused: true });
    case 'died':
      return failure.wasStarting
        ? new ModelError('fatal', `${title} ended as it started (${failure.exit}).${said}`, { refused: true })
        : new ModelError('temporary', `${title} ended unexpectedly (${failure.exit}).${said}`);
    case 'hung':
      return new ModelError('temporary', `${title} said nothing for ${failure.seconds} seconds, and was ended.${said}`);
    case 'garbled':
      return new ModelError('fatal', `${title} wrote something that is not the protocol: ${failure.line}`);
  }
}
