import { useState } from 'react';
import type { RoleList } from '../../../shared/api/conversations.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import { startingRoles } from '../../start/roles.ts';
import { Tick, Ticks } from '../../ui/tick.tsx';

/** With more roles than this, the rest are found by a search. */
const MAX_SHOWN = 12;

interface Props {
  roles: RoleList['roles'];
  /** The role's `delegates`. */
  chosen: string[];
  onChange(id: string, on: boolean): void;
}

export function Members({ roles, chosen, onChange }: Props) {
  const [query, setQuery] = useState('');
  const isAny = chosen.includes('*');
  const asWritten = (id: string) => chosen.find((one) => sameName(one, id));
  const offered = startingRoles(roles).filter(({ delegatable }) => delegatable);
  // The file may name a role that is gone, and that must be there to untick.
  const strays = chosen
    .filter((id) => id !== '*' && !offered.some((role) => sameName(role.id, id)))
    .map((id) => ({ id, name: id, description: '' }));
  const words = query.toLowerCase().split(/\s+/);
  const found = offered.filter(({ id, name }) => words.every((word) => `${id} ${name}`.toLowerCase().includes(word)));
  const first = found.slice(0, MAX_SHOWN);
  const shown = [...offered.filter((role) => first.includes(role) || asWritten(role.id)), ...strays];
  const more = found.filter((role) => !shown.includes(role)).length;
  return (
    <Ticks
      title="Team members"
      hint={
        chosen.length > 0
          ? 'It leads these, and the start page offers it as a team.'
          : 'Tick members to make it the leader of a team.'
      }
    >
      {offered.length > MAX_SHOWN && (
        <input
          type="search"
          aria-label="Search members"
          placeholder={`Search ${offered.length} roles`}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          className="field my-1 h-8"
        />
      )}
      <div className="grid grid-cols-2 gap-x-3">
        <Tick checked={isAny} onChange={(on) => onChange('*', on)}>
          Any role
        </Tick>
        {shown.map(({ id, name, description }) => (
          <Tick
            key={id}
            title={`${name}\n${description}`}
            checked={isAny || Boolean(asWritten(id))}
            disabled={isAny}
            onChange={(on) => onChange(asWritten(id) ?? id, on)}
          >
            {name}
          </Tick>
        ))}
      </div>
      {more > 0 && <p className="mt-1 text-xs text-muted">A search finds {more} more.</p>}
    </Ticks>
  );
}
