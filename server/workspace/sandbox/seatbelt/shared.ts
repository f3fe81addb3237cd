// macOS has no private /tmp or loopback, so commands share the user's, and are kept from what the user has there.
import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from '../../../platform/processes/programs.ts';
import { runProgram } from '../../../platform/processes/start.ts';
import { stashOf } from './git-rules.ts';

/** A row of `netstat`, such as `tcp4  0  0  127.0.0.1.5432  *.*  LISTEN`. */
const LISTENING = /^tcp\S* +\d+ +\d+ +\S+\.(\d+) +\S+ +LISTEN/gm;
/** Each takes a filter, and Seatbelt refuses a profile that is too large. A fuller folder is not shared. */
const MAX_ENTRIES = 300;

export interface Shared {
  /** Commands may make files whose paths begin with `prefix`. `taken` are the user's. */
  temporary: { prefix: string; taken: string[] }[];
  /** The ports that the user's programs listen on. */
  ports: number[];
  /** Every port that is listened on, by anyone. */
  listening: number[];
  /** The files of stashes that no command began. */
  stashes: string[];
}

async function listeningPorts(): Promise<number[]> {
  const table = await runProgram(program('netstat'), ['-an', '-p', 'tcp'], { timeoutMs: 5000 }).catch(() => undefined);
  if (table?.exitCode !== 0) return [];
  return [...new Set([...String(table.stdout).matchAll(LISTENING)].map(([, port]) => Number(port)))];
}

/** Nothing if the folder cannot be listed, since nobody could then tell what is the user's. */
async function entriesOf(folder: string, start: string) {
  try {
    const real = await realpath(folder);
    const names = (await readdir(real)).filter((name) => name.startsWith(start));
    return [{ prefix: `${real}/${start}`, paths: names.map((name) => join(real, name)) }];
  } catch {
    return [];
  }
}

/** Tells the team's things from the user's, for one conversation: the team's appeared while one of its commands ran. */
export function createSharedPlaces() {
  let isTeams = new Map<string | number, boolean>();

  return async function look(gitDirectories: string[], commandsRan: boolean): Promise<Shared> {
    // `mktemp` on macOS ignores TMPDIR, and makes `tmp.*` in the user's temporary folder.
    const [listening, ...listed] = await Promise.all([
      listeningPorts(),
      entriesOf('/tmp', ''),
      entriesOf(tmpdir(), 'tmp.'),
    ]);
    const folders = listed.flat();
    const stashed = gitDirectories.filter((directory) => stashOf(directory).some(existsSync));
    const present = [...listening, ...folders.flatMap(({ paths }) => paths), ...stashed.flatMap(stashOf)];
    isTeams = new Map(present.map((thing) => [thing, isTeams.get(thing) ?? commandsRan]));
    const isUsers = (thing: string | number) => !isTeams.get(thing);
    return {
      temporary: folders
        .map(({ prefix, paths }) => ({ prefix, taken: paths.filter(isUsers) }))
        .filter(({ taken }) => taken.length <= MAX_ENTRIES),
      ports: listening.filter(isUsers),
      listening,
      stashes: stashed.flatMap(stashOf).filter(isUsers),
    };
  };
}
