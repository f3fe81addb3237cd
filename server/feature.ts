// The shape of a part that gives agents tools. `main.ts` makes each from a `Host`, and calls whichever hooks it has.
import type { Hono } from 'hono';
import type { Settings } from '../shared/settings.ts';
import type { TeamState } from '../shared/team-state.ts';
import type { Equipment, Scope } from './team/ports.ts';

export interface Host {
  /** A real path. */
  dataFolder: string;
  /** The folders outside any workspace that Muster takes roles from, and the one that it runs from. */
  ownFolders: readonly string[];
  /** With each `${VARIABLE}` in a secret filled in. */
  settings(): Settings;
  /** Every secret that Muster knows. None may reach a model, a frame, the journal or a command. */
  secrets(): readonly string[];
  /** The real path of a workspace that a request names, or of the default one. Refuses what is no folder. */
  workspaceAt(path?: string): string;
  /** Refuses an unknown conversation. */
  stateOf(conversation: string): Promise<TeamState>;
}

export interface Feature {
  /** What it adds for one turn of an agent. It is called for every turn, so the usual case must be cheap. */
  equip?(scope: Scope): Partial<Equipment> | Promise<Partial<Equipment>>;
  /** Mounted under `/api`, behind the token. A thrown `Refusal` becomes the error response. */
  routes?: Hono;
  /** Secrets of its own, for `Host.secrets`. */
  secrets?(): readonly string[];
  /** A conversation has left memory, with nothing running. */
  release?(conversation: string): void;
  /** A conversation was deleted. */
  erase?(conversation: string): Promise<void>;
  /** The server is ending, and waits two seconds at most. */
  close?(): Promise<void>;
}

/** What all the features give an agent, in their order. */
export async function equipFrom(features: readonly Feature[], scope: Scope): Promise<Equipment> {
  const parts = await Promise.all(features.map(async (feature) => (await feature.equip?.(scope)) ?? {}));
  return {
    workspace: scope.workspace,
    tools: parts.flatMap(({ tools }) => tools ?? []),
    gates: parts.flatMap(({ gates }) => gates ?? []),
    news: Object.assign({}, ...parts.map(({ news }) => news)),
  };
}
