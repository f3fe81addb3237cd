// The shape of a part that gives agents tools. `main.ts` makes each from a `Host`, and calls whichever hooks it has.
import type { Hono } from 'hono';
import type { Listing } from '../../shared/api/conversations.ts';
import type { Settings } from '../../shared/api/settings.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { messageOf } from '../../shared/util/text.ts';
import type { Equipment, Store } from '../team/ports.ts';
import type { Middleware, Scope } from '../team/tool.ts';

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
  /** For reading journals. Only a conversation's own journal appends. */
  store: Pick<Store, 'list' | 'read'>;
  /** Refuses an unknown conversation. */
  stateOf(conversation: string): Promise<TeamState>;
  /** Makes `answer`, whose result is plain data, run on the server that holds the conversation. `name` is unique. */
  atHolder<Result>(name: string, answer: (id: string) => Promise<Result>): (id: string) => Promise<Result>;
}

export interface Feature extends Middleware {
  /**
   * What it adds for one turn of an agent. It is called for every turn, so the usual case must be cheap. A throw fails
   * the turn, after mail has passed the other features' gates, so input gates belong in a feature that cannot throw.
   */
  equip?(scope: Scope): Partial<Equipment> | Promise<Partial<Equipment>>;
  /** Whether it gives this role an input gate, which its file does not show. */
  screensMailOf?(role: string): boolean;
  /** Mounted under `/api`, behind the token. A thrown `Refusal` becomes the error response. */
  routes?: Hono;
  /** Secrets of its own, for `Host.secrets`. */
  secrets?(): readonly string[];
  /** A conversation has left memory, with nothing running. */
  release?(conversation: string): void;
  /** A conversation was deleted. `listing` is how it last stood. */
  erase?(conversation: string, listing?: Listing): Promise<void>;
  /** The server is ending, and waits two seconds at most. */
  close?(): Promise<void>;
}

/** What all the features give an agent, in their order. If anything fails, that is a `fault`, and there are no tools. */
export async function equipFrom(
  features: readonly Feature[],
  given: Scope,
  workspaceOf = async ({ workspace }: Scope): Promise<string> => workspace,
): Promise<Equipment> {
  let fault: string | undefined;
  const failed = (error: unknown): undefined => {
    fault ??= messageOf(error);
  };
  const scope = { ...given, workspace: (await workspaceOf(given).catch(failed)) ?? given.workspace };
  const asked = features.map(async (feature) => feature.equip?.(scope));
  const parts = await Promise.all(asked.map((part) => part.catch(failed)));
  return {
    workspace: scope.workspace,
    tools: fault === undefined ? parts.flatMap((part) => part?.tools ?? []) : [],
    gates: parts.flatMap((part) => part?.gates ?? []),
    news: Object.assign({}, ...parts.map((part) => part?.news)),
    fault,
  };
}

/** A kind of Markdown file that users write: roles, skills or workflows. One editor and one proposing tool serve all. */
export interface DefinitionKind {
  kind: 'role' | 'skill' | 'workflow';
  /** Where a new one goes, below the data folder or a workspace's `.muster`, such as `roles/NAME.md`. */
  pathFor(name: string): string;
  /** Reads a file's text as if it were saved in this workspace. Throws a `Refusal` that names the fault. */
  check(text: string, workspace: string): { name: string; notices: string[] };
  /** Those in effect, as the files are now, and the files that could not be read. */
  list(workspace: string): {
    items: { name: string; description: string; file: string }[];
    refused: { file: string; reason: string }[];
  };
}

/** Where a shelf's files come from, besides the workspace. */
export interface DefinitionFolders {
  builtIn: string;
  user: string;
  /** From the command line. These shadow all others. */
  trusted: string[];
}
