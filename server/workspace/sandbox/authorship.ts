// Tells the team's own key files from the user's. The system does not record who wrote a file, so this goes by when,
// and by whether any command was writing then.
import { appendFileSync, mkdirSync, readFileSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { readWriteCounters } from '../../platform/processes/write-counters.ts';
import { tryLstat } from '../files/paths.ts';
import { isSensitive } from '../files/sensitive.ts';
import { TICK_MS } from '../files/stamps.ts';

/** What appears while a server or a long build runs may well be the user's, unless the command names it. */
const SHORT_MS = 30_000;
/** A file that a command names, and that changes this close to its start or end, is hardly a coincidence. */
const EDGE_MS = 300;

/** A command or a file tool's write. */
interface Work {
  from: number;
  to: number;
  /** The key files that it names, without their folders. */
  names: string[];
  isCommand?: boolean;
  /** It was a short command, so all that appeared meanwhile counts as its own. */
  makesAny?: boolean;
  /** The key files that appeared meanwhile and are the user's all the same, as when an editor saves one anew. */
  usersFiles?: string[];
}

/** Whether it is certain that no command gave the file its bytes. */
function isWrittenByOthers(path: string, stats: Stats): boolean {
  if (!stats.isFile() || stats.size === 0) return false;
  const wrote = readWriteCounters(path);
  return wrote('anywhere', stats.mtimeMs) === false || wrote('disk', stats.birthtimeMs, stats.mtimeMs) === false;
}

export type Authorship = ReturnType<typeof createAuthorship>;

/** The record is kept in `file`, so that it outlasts the server. */
function createAuthorship(file: string) {
  const lines = (unlessFails(() => readFileSync(file, 'utf8')) ?? '').split('\n');
  const record: Work[] = lines.flatMap((line) => unlessFails(() => JSON.parse(line)) ?? []);

  /** The versions of files that the write counters have been asked about, and that are the team's. */
  const confirmed = new Set<string>();

  function save(work: Work): void {
    // On a full disk, the record only ends with the server.
    unlessFails(() => {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      appendFileSync(file, `\n${JSON.stringify(work)}`);
    });
  }

  /** The counters end with the server, so what they have shown is recorded. */
  function noteAsUsers(path: string, { birthtimeMs }: Stats): void {
    const work = { from: birthtimeMs - 1, to: birthtimeMs, names: [basename(path)], usersFiles: [path] };
    record.push(work);
    save(work);
  }

  function begin(paths: string[], usersFiles: string[], isCommand: boolean): () => void {
    const notBefore = Math.max(0, ...usersFiles.map((path) => tryLstat(path)?.ctimeMs ?? 0));
    const names = [...new Set(paths.filter(isSensitive).map((path) => basename(path)))];
    const work: Work = { from: Math.max(Date.now() - TICK_MS, notBefore), to: Infinity, names, isCommand };
    record.push(work);
    return () => {
      work.to = Date.now() + 1;
      work.makesAny = isCommand && work.to - work.from <= SHORT_MS;
      work.usersFiles = usersFiles.filter((path) => (tryLstat(path)?.birthtimeMs ?? 0) > work.from);
      save(work);
    };
  }

  /** Whether the team made it and, if it is a file, was also the last to write to it. */
  function isTeams(path: string): boolean {
    const stats = tryLstat(path);
    if (!stats) return false;
    const during = (time: number): Work[] => record.filter(({ from, to }) => from < time && time <= to);
    const namesIt = ({ names }: Work): boolean => names.includes(basename(path));
    const makers = during(stats.birthtimeMs).filter((work) => work.makesAny || namesIt(work));
    if (makers.length === 0 || makers.some(({ usersFiles }) => usersFiles?.includes(path))) return false;
    if (stats.isDirectory()) return true;
    const writers = during(stats.mtimeMs).filter((work) => makers.includes(work) || namesIt(work));
    if (writers.length === 0) return false;
    // The counters miss the file tools' writes, and a copy on a disk that clones files, as of `cp .env.example .env`.
    const isAtEdge = ({ from, to }: Work): boolean => Math.min(stats.mtimeMs - from, to - stats.mtimeMs) < EDGE_MS;
    if (writers.some((work) => !work.isCommand || (namesIt(work) && isAtEdge(work)))) return true;
    const version = `${path} ${stats.mtimeMs}`;
    if (!confirmed.has(version) && isWrittenByOthers(path, stats)) noteAsUsers(path, stats);
    else confirmed.add(version);
    return confirmed.has(version);
  }

  return {
    isTeams,
    /** Whether something of the team's, which has ended since, was running at this time. */
    wasWorking: (time: number): boolean => record.some(({ from, to }) => from < time && time <= to && to < Infinity),
    /** Each of these returns the function to call at the end. `usersFiles` are the key files that the command cannot write. */
    beginCommand: (command: string, usersFiles: string[]): (() => void) =>
      begin(command.split(/[\s"'`;&|<>()=]+/), usersFiles, true),
    /** To edit the user's file, even with their approval, does not make it the team's. */
    beginWrite: (path: string): (() => void) =>
      !tryLstat(path) || isTeams(path) ? begin([path], [], false) : () => {},
  };
}

/** One record for each conversation, which its commands and file tools share. `root` is its sandbox's folder. */
export function createAuthorships() {
  const records = new Map<string, Authorship>();
  return {
    in(root: string): Authorship {
      const record = records.get(root) ?? createAuthorship(join(root, 'work.jsonl'));
      records.set(root, record);
      return record;
    },
    forget: (root: string): void => void records.delete(root),
  };
}
