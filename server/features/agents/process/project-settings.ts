// Some agents obey settings in the project, which a teammate's command can write. They may read them again at any time.
import { existsSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import type { Host } from '../../../app/feature.ts';
import { ModelError } from '../../../team/ports.ts';
import { openApprovedContent } from '../../../workspace/approved/approved-content.ts';
import { disk } from '../../../workspace/approved/files.ts';
import { isFolder, realPath } from '../../../workspace/files/paths.ts';
import type { Terms } from '../terms.ts';

const MAX_SETTINGS_BYTES = 2 ** 20;

/** Calls `onChange` when the file `name` changes, or any folder on the way to it comes or goes. */
function watchPath(top: string, name: string, signal: AbortSignal, onChange: () => void): void {
  let folder = top;
  for (const part of name.split('/')) {
    if (!isFolder(folder)) return;
    watch(folder, { signal }, (_, changed) => changed === part && onChange()).on('error', onChange);
    folder = join(folder, part);
  }
}

/** Throws unless its settings, in the project or in a checkout, are as the user approved. Any later change aborts `life`. */
export function guardProjectSettings(host: Host, { agent, scope, isSandboxed }: Terms, life: AbortController): void {
  const { title, projectSettings: name } = agent.spec;
  if (!name || !isSandboxed) return;
  const file = join(scope.workspace, name);
  const end = () => life.abort(new ModelError('temporary', `${title} was ended, since ${name} has changed.`));
  watchPath(scope.workspace, name, life.signal, end);
  if (!existsSync(file)) return;
  // It may be a link to another file.
  const real = realPath(file);
  watchPath(dirname(real), basename(real), life.signal, end);
  const approved = host.use(openApprovedContent).filesOf(scope.project, true);
  const isApproved = unlessFails(() =>
    approved.read(join(scope.project, name), MAX_SETTINGS_BYTES).equals(disk.read(file, MAX_SETTINGS_BYTES)),
  );
  if (isApproved) return;
  const message = `${title} was not started, since it would obey ${name}, which has a change that the user has not approved. \`muster approve\` shows it.`;
  throw new ModelError('fatal', message, { refused: true });
}
