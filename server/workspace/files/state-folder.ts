import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { realPath } from './paths.ts';

/** For the workspaces that Muster makes. They cannot be in the data folder, which is closed to agents. */
export function stateFolder(name: string): string {
  const { XDG_STATE_HOME = '' } = process.env;
  const state = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local/state');
  return realPath(join(state, 'muster', name));
}
