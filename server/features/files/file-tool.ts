// How the file tools meet permissions.
import { existsSync } from 'node:fs';
import type { Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { Action, Scope } from '../../team/tool.ts';
import type { Place } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import type { createFileChanger } from '../../workspace/files/shared-files.ts';
import { readText } from '../../workspace/files/text/text-files.ts';
import { unifiedDiff } from '../../workspace/files/unified-diff.ts';
import { isProtected } from '../../workspace/permissions/protected.ts';

export type ChangeFile = ReturnType<typeof createFileChanger>;

/** A link's own name counts as well as its destination's. */
export const credentialCaution = (path: string, { name }: Place): string | undefined =>
  isSensitive(name) || (path !== name && isSensitive(path)) ? `${name} may hold credentials.` : undefined;

/** `apply` gives the new text from the old, and `intent` is shown if it cannot. */
export async function writeAction(
  host: Host,
  { path, place, scope }: { path: string; place: Place; scope: Scope },
  apply: (text: string | undefined) => string,
  intent: [before: string, after: string],
): Promise<Action> {
  const { file, name } = place;
  // A new file has no credentials to reveal or lose.
  const credentials = existsSync(file) ? credentialCaution(path, place) : undefined;
  const obeyed = (await isProtected(place, scope, host))
    ? `Git, Muster or another program takes commands or settings from ${name}.`
    : undefined;

  function compare(before: string | undefined, after: string): string {
    const secrets = host.secrets();
    return unifiedDiff(name, before && redact(before, secrets), redact(after, secrets), credentials ? 0 : 3);
  }
  function diff(): string {
    try {
      const before = readText(file, name)?.text;
      return compare(before, apply(before));
    } catch {
      return compare(...intent);
    }
  }
  return { kind: 'write', target: name, caution: obeyed ?? credentials, diff };
}
