import { headline } from '../../shared/text.ts';
import { DataFolder } from '../data/data-folder.ts';
import { openLibraries } from '../main.ts';
import type { Options } from './claim.ts';
import { printable } from './terminal.ts';

export function listRoles(options: Options & { json?: boolean }): void {
  const list = openLibraries(new DataFolder(options.data), options).catalog.list(options.workspace);
  if (options.json) {
    console.log(JSON.stringify(list, null, 2));
    return;
  }
  const roles = list.roles.map(({ id, name, description, tools, notices }) =>
    [
      `${id} (${name})`,
      description && `  ${headline(description, 200)}`,
      `  Tools: ${tools.join(', ') || 'none'}`,
      ...notices.map(({ message }) => `  Notice: ${message}`),
    ]
      .filter(Boolean)
      .join('\n'),
  );
  const refused = list.refused.map(({ file, reason }) => `Refused: ${file}\n  ${reason}`);
  console.log(printable([...roles, ...refused].join('\n\n')));
}
