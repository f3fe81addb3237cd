// Says when the sandbox is why a command failed, and the narrowest way on. Each error is checked against the real files.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Confinement } from '../../platform/processes/processes.ts';
import { isInside, movePath, realPath } from '../files/paths.ts';
import { withheldVariables } from './environment.ts';
import { areaOf, type Layout } from './layout.ts';
import { listeningPorts } from './network/forwarding.ts';
import { privatePathOf } from './places.ts';

const KEPT_LENGTH = 16_000;
const MAX_LINES = 40;
const MAX_HINTS = 3;

const MISSING = /no such file|ENOENT|FileNotFoundError|NoSuchFile/i;
const UNREADABLE =
  /not found|not exist|denied|EACCES|not permitted|busy|(can ?not|can't|could not|unable to|failed to) \w+/i;
const CREATING = /\b(create|touch|mkdir)\b/i;
const READ_ONLY = /read-only file system|EROFS/i;
const CROSS_DEVICE = /cross-device link|EXDEV/i;
const BUSY = /resource busy|EBUSY/i;
const NO_NETWORK = /could not resolve host|name resolution|EAI_AGAIN|UnknownHostException|network is unreachable/i;
const REFUSED = /refused|(failed|unable) to connect|could not connect/i;
const UNSET = /not (set|defined|found)|missing|required|unbound|undefined|KeyError|must be|empty|\bset\b/i;
const ERRORS = [MISSING, UNREADABLE, READ_ONLY, CROSS_DEVICE, BUSY, NO_NETWORK, REFUSED, UNSET];

/** The sandbox that a command ran in. */
export interface Surroundings {
  layout: Pick<Layout, 'areas' | 'sensitive' | 'readOnly' | 'checkout'>;
  folders: { home: string; tmp: string };
  workspace: string;
  dataFolder: string;
  /** No command may write or leave the sandbox in this mode, and the agent knows that. */
  isReadonly: boolean;
  secrets: readonly string[];
}

/** Whatever may be a path: a word, or else text in quotes or between colons, which may hold spaces. */
function pathsIn(line: string): string[] {
  const quoted = [...line.matchAll(/['"`‘](.+?)['"`’]/g)].map(([, text = '']) => text);
  const pieces = [...quoted, ...line.split(': '), ...line.split(/[\s'"`‘’()[\],;=]+/)];
  const paths = pieces.map((piece) => piece.replace(/^(unix|file):\/\/|[.:]+$/g, '').replace(/^~(?=\/)/, homedir()));
  return [...new Set(paths)].filter((path) => /[./]/.test(path) && !path.includes('\0'));
}

function readHint(path: string, { workspace }: Surroundings, cause = ''): string {
  const name = isInside(workspace, path) ? relative(workspace, path) : path;
  return `The sandbox hides ${name}${cause}. To read it, run the command again with read: ${JSON.stringify([name])}.`;
}

/** Whether the computer has something at `path`, and the sandbox does not. */
function isLeftOut(path: string, { layout, folders, dataFolder }: Surroundings): boolean {
  if (!existsSync(path) || isInside(dataFolder, realPath(path)) || /^\/(proc|dev)\b/.test(path)) return false;
  const area = areaOf(layout.areas, path);
  if (area) return area.access === 'hidden';
  const hasOwn = existsSync(privatePathOf(path, folders) ?? '');
  return !hasOwn && !layout.areas.some((each) => isInside(path, each.path));
}

function hintForPath(given: string, line: string, around: Surroundings): string | undefined {
  const { layout, workspace, isReadonly } = around;
  const named = resolve(workspace, given);
  const path = layout.checkout ? movePath(named, layout.checkout.origin, layout.checkout.tree) : named;
  // The command may have changed to another folder. A hidden file is there, so it is never reported as missing.
  const isNamed = (file: string) => isInside(file, path) || file.endsWith(`/${given.replace(/^(\.\.?\/)+/, '')}`);
  const key = MISSING.test(line) ? undefined : layout.sensitive.find(isNamed);
  if (key) return readHint(key, around, ', which may hold credentials');
  const held = READ_ONLY.test(line) && layout.readOnly.find((each) => isInside(each, path));
  if (held)
    return `The sandbox keeps ${relative(workspace, held)} read-only, since a change would reach outside it. That needs escalate.`;
  const isWrite = READ_ONLY.test(line) || CREATING.test(line);
  const access = areaOf(layout.areas, path)?.access;
  if (isWrite && !isReadonly && isAbsolute(given) && access !== 'write') {
    // Node reports a folder that it cannot make on a read-only mount as missing.
    const isRefused = READ_ONLY.test(line) || (access === 'read' && existsSync(dirname(path)));
    if (isRefused || isLeftOut(dirname(path), around))
      return `The sandbox cannot write to ${path}. Use the workspace or /tmp, or else escalate.`;
  }
  if (isWrite || !isLeftOut(path, around)) return undefined;
  return statSync(path).isSocket() ? `The sandbox cannot reach ${path}. That needs escalate.` : readHint(path, around);
}

async function hintForPort(line: string): Promise<string | undefined> {
  const port = Number(/(?:localhost|127\.0\.0\.1|::1).*?(?::|port[ =])(\d{2,5})\b/.exec(line)?.[1]);
  if (!port || !(await listeningPorts(process.pid)).includes(port)) return undefined;
  return `The sandbox has its own localhost, without the user's server on port ${port}. The user can add localhost:${port} to the allowed hosts. Otherwise use escalate.`;
}

/** Many programs pass over a `.env` that they cannot read, and then miss one of its variables. */
function hintForVariable(line: string, around: Surroundings): string | undefined {
  const names: string[] = line.match(/\b[A-Z][A-Z\d_]{3,}\b/g) ?? [];
  if (names.length === 0) return undefined;
  for (const file of around.layout.sensitive.filter((path) => /\.env\b[^/]*$/.test(path)).slice(0, MAX_LINES)) {
    const text = unlessFails(() => readFileSync(file, 'utf8')) ?? '';
    const name = names.find((each) => new RegExp(`^(export )?${each} *=`, 'm').test(text));
    if (name) return readHint(file, around, `, which sets ${name}`);
  }
  const name = withheldVariables(around.secrets).find((each) => names.includes(each));
  return name && `The sandbox leaves out $${name}, which may hold a credential. Only escalate passes it on.`;
}

/** These errors name nothing that can be checked, so they count only if the command failed. */
function hintForFailure(line: string, around: Surroundings): string | undefined {
  const aboutVariable = UNSET.test(line) ? hintForVariable(line, around) : undefined;
  if (aboutVariable || around.isReadonly) return aboutVariable;
  if (READ_ONLY.test(line)) return 'The sandbox can write only to the workspace and /tmp. Other places need escalate.';
  if (BUSY.test(line))
    return "The sandbox holds the user's .git folders and key files in place, with the folders around them. To move or remove one, use escalate.";
  if (CROSS_DEVICE.test(line))
    return 'In the sandbox, /tmp, ~ and the workspace are separate disks. Copy between them.';
  if (NO_NETWORK.test(line))
    return "The sandbox's only way out is the proxy in $https_proxy. Give it to this program, or else use escalate.";
  return undefined;
}

async function hintFor(line: string, failed: boolean, around: Surroundings): Promise<string | undefined> {
  const paths = [MISSING, UNREADABLE, READ_ONLY].some((error) => error.test(line)) ? pathsIn(line) : [];
  return (
    paths.map((path) => unlessFails(() => hintForPath(path, line, around))).find(Boolean) ??
    (REFUSED.test(line) ? await hintForPort(line) : undefined) ??
    (failed ? hintForFailure(line, around) : undefined)
  );
}

/** A pipe or a later command often hides a failure, so the output of a command that succeeded is looked at too. */
async function hintsFor(output: string, failed: boolean, around: Surroundings): Promise<string[]> {
  const lines = stripVTControlCharacters(output).split('\n');
  const errors = lines.filter((line) => line.length < 1000 && ERRORS.some((error) => error.test(line)));
  const hints = await Promise.all([...new Set(errors)].slice(-MAX_LINES).map((line) => hintFor(line, failed, around)));
  return [...new Set(hints.filter((hint) => hint !== undefined))].slice(0, MAX_HINTS);
}

/** Wraps `run`, which gives 0 for success, so that it notes its hints. Errors are at either end of the output. */
export function withHints<Result>(
  run: (confinement: Confinement) => Promise<Result>,
  note: (hint: string) => void,
  around: Surroundings,
): typeof run {
  return async (confinement) => {
    let [head, tail] = ['', ''];
    function onOutput(text: string): void {
      if (head.length < KEPT_LENGTH) head += text;
      else tail = (tail + text).slice(-KEPT_LENGTH);
    }
    const result = await run({ ...confinement, onOutput });
    for (const hint of await hintsFor(head + tail, result !== 0, around)) note(hint);
    return result;
  };
}
