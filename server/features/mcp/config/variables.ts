// Fills in an entry's variables.
import { homedir } from 'node:os';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import { CREDENTIAL_NAME } from '../../../platform/secrets/secrets.ts';
import { credentialsIn, isPath, mapValues } from './credentials.ts';

/** `${NAME}`, `${NAME:-default}`, and VS Code's `${env:NAME}` and `${input:NAME}`. */
const VARIABLE = /\$\{(?:(env|input):)?([\w-]+?)(?::-([^{}]*))?\}/g;
/** No shell runs a server, but people write `~/notes` and `--folder=~/notes` as if one did. */
const TILDE = /(?<=^|^--?[\w-]+=)~(?=\/|$)/;

interface Filled {
  entry: McpEntry;
  secrets: string[];
  /** Why the server cannot be started. */
  fault?: string;
}

/** `given` has the variables that stand for folders, beside the user's home. */
export function fillVariables(
  written: McpEntry,
  given: Record<string, string>,
  isMusterSecret: (value: string) => boolean,
): Filled {
  const folders = new Map(Object.entries({ ...given, userHome: homedir() }));
  const secrets: string[] = [];
  const faults: string[] = [];

  function fill(whole: string, source: string | undefined, name: string, fallback: string | undefined): string {
    const refuse = (reason: string) => {
      faults.push(reason);
      return whole;
    };
    if (source === 'input') return refuse(`Muster does not prompt for ${whole}: use an environment variable`);
    const folder = folders.get(name);
    if (folder) return folder;
    const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    if (!value) return fallback ?? value ?? refuse(`the variable ${name} is not set`);
    if (name.startsWith('MUSTER_') || isMusterSecret(value))
      return refuse(`${name} is one of Muster's own secrets: give the server a key of its own`);
    // Other values, such as a region, turn up in ordinary text, which redaction would garble.
    if (CREDENTIAL_NAME.test(name) && !isPath(value)) secrets.push(value);
    return value;
  }

  const entry = mapValues(written, (value) => value.replace(TILDE, homedir).replace(VARIABLE, fill));
  return { entry, secrets: [...secrets, ...credentialsIn(entry)], fault: faults[0] };
}
