import { stripVTControlCharacters } from 'node:util';
import { clip } from '../../../../shared/util/text.ts';
import type { OutsideAgent } from '../../../models/agents/outside-agent.ts';
import { ModelError } from '../../../team/ports.ts';

/** What went wrong with an agent's program. `stderr` is the end of what it wrote there, and `notes` name the hosts it missed. */
export type Failure = { stderr: string; notes?: string[] } & (
  | { kind: 'missing' }
  /** It answered a request with an error. */
  | { kind: 'refused'; error: { code: number; message: string; data?: unknown } }
  | { kind: 'died'; exit: number | string; wasStarting: boolean }
  | { kind: 'hung'; seconds: number }
  | { kind: 'garbled'; line: string }
);

/** The protocol's own code for it. Agents that pass on their model's error give only words. */
const LOGIN_NEEDED = -32000;
const LOGIN_REFUSED =
  /\b(401|unauthori[sz]ed|log ?in again|sign in again|to authorize|authentication|token refresh|invalid api key)/i;
const NO_QUOTA = /quota|billing|(usage|spend\w*) limit|hit your .*limit|balance|credits/i;

function notLoggedIn({ title, logIn }: OutsideAgent['spec'], said: string): string {
  const remedy = logIn ? `Run \`${logIn}\` to log in` : 'Log in with its own command';
  return `${title} is not logged in. ${remedy}, as the user that Muster runs as. It said: ${said}`;
}

function refusalOf(error: Extract<Failure, { kind: 'refused' }>['error'], spec: OutsideAgent['spec']): string {
  const { title } = spec;
  const message = clip(error.message.replace(/^Internal error: /, ''), 500);
  const words = `${message} ${JSON.stringify(error.data ?? '')}`;
  if (NO_QUOTA.test(words))
    return `${title} is out of quota. Wait until it has more, or choose another model. It said: ${message}`;
  if (error.code !== LOGIN_NEEDED && !LOGIN_REFUSED.test(words)) return `${title} answered with an error: ${message}`;
  return notLoggedIn(spec, message);
}

/** A program that needs a newer Node fails in ways that do not say so. */
function nodeHintFor({ node = 0 }: OutsideAgent['spec']): string {
  const isTooOld = Number.parseInt(process.versions.node, 10) < node;
  return isTooOld ? ` It needs Node ${node} or later, and Muster was started with ${process.version}.` : '';
}

/** The failure in plain words. A `temporary` one is tried again in a new process. */
export function failureOf(failure: Failure, { spec, notInstalled }: OutsideAgent): ModelError {
  const { title } = spec;
  const said = failure.stderr.trim() && ` It said: ${failure.stderr.trim().slice(-500)}`;
  const refused = (message: string) => new ModelError('fatal', message, { refused: true });
  switch (failure.kind) {
    case 'missing':
      return refused(notInstalled);
    case 'refused':
      return refused([refusalOf(failure.error, spec), ...(failure.notes ?? [])].join('\n'));
    case 'died':
      return failure.wasStarting
        ? refused(`${title} ended as it started (${failure.exit}).${nodeHintFor(spec)}${said}`)
        : new ModelError('temporary', `${title} ended unexpectedly (${failure.exit}).${said}`);
    case 'hung':
      return new ModelError('temporary', `${title} said nothing for ${failure.seconds} seconds, and was ended.${said}`);
    case 'garbled': {
      // An agent whose login has lapsed may draw its login screen, as if it had a terminal.
      const line = stripVTControlCharacters(failure.line);
      return LOGIN_REFUSED.test(line)
        ? refused(notLoggedIn(spec, line))
        : new ModelError('fatal', `${title} wrote something that is not the protocol: ${line}`);
    }
  }
}
