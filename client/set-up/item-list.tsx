import type { SetUpItem } from '../../shared/api/library/set-up.ts';
import { SET_UP_NOUNS } from '../../shared/protocol/names.ts';
import { Exact } from '../calls/exact.tsx';

const PROGRAM = 'code mt-1 mb-2 rounded-lg border bg-panel px-3 py-2 whitespace-pre-wrap text-ink';

/** Items of one kind from one file stand together, under that file's name. */
export function ItemList({ items, workspace }: { items: SetUpItem[]; workspace: string }) {
  const groups = new Map<string, SetUpItem[]>();
  for (const item of items) {
    const file = item.file.startsWith(`${workspace}/`) ? item.file.slice(workspace.length + 1) : item.file;
    const title = `${SET_UP_NOUNS[item.kind]} · ${file}`;
    groups.set(title, [...(groups.get(title) ?? []), item]);
  }
  return [...groups].map(([title, group]) => (
    <div key={title} className="space-y-1 text-sm wrap-anywhere">
      <p className="text-xs text-muted first-letter:uppercase">{title}</p>
      <ul className="space-y-1">
        {group.map(({ kind, name, cause, detail }, place) => (
          <li key={place}>
            <span className="code text-ink">
              <Exact text={name} />
            </span>
            {cause && <span className="block text-muted first-letter:uppercase">{cause}</span>}
            {detail && (
              <span className={`block ${kind === 'hook' || kind === 'mcp' ? PROGRAM : 'text-muted'}`}>
                <Exact text={detail} />
              </span>
            )}
          </li>
        ))}
      </ul>
    </div>
  ));
}
