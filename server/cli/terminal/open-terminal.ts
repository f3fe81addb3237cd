import type { ReadStream } from 'node:tty';
import type { Controls, Terminal } from './terminal.ts';

/** React and Ink read these as they load: for React's fast build, and so that Ink draws as on any terminal. */
const WHILE_LOADING = { NODE_ENV: 'production', DEV: 'false', CI: 'false', CONTINUOUS_INTEGRATION: 'false' };

/** Loads Ink. Call it before a server starts in this process, whose commands must get the user's own environment. */
export async function openTerminal(input: ReadStream | undefined, controls: Controls): Promise<Terminal> {
  const before = { ...process.env };
  Object.assign(process.env, WHILE_LOADING);
  const { Terminal } = await import('./terminal.ts').finally(() => {
    for (const name of Object.keys(WHILE_LOADING)) delete process.env[name];
    Object.assign(process.env, before);
  });
  return new Terminal(input, controls);
}
