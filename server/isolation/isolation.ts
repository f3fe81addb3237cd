import type { FileCheckpoints } from '../checkpoints/checkpoints.ts';
import type { Feature, Host } from '../feature.ts';
import type { Scope } from '../team/ports.ts';

export interface Isolation extends Feature {
  /** The folder that the agent works in, made now if it is a checkout that does not exist. */
  workspaceOf(scope: Scope): Promise<string>;
}

export function createIsolation(_host: Host, _checkpoints: FileCheckpoints): Isolation {
  return { workspaceOf: async ({ project }) => project };
}
