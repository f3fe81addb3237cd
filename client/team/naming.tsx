import { createContext, type ReactNode, use, useMemo } from 'react';
import { LEADER, LEADER_ROLE, OUTSIDE, SYSTEM, USER } from '../../shared/protocol/names.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { hasCompany } from '../people/you.ts';

const titleCase = (id: string): string =>
  id.replace(/[-_]+/g, ' ').replace(/(?<!\S)\S/gu, (letter) => letter.toUpperCase());

/** A first agent that works alone goes by its role, and the user is "You" only where nobody else takes part. */
function namesWith(role: string, company: boolean): (name: string) => string {
  const names = new Map([
    [LEADER, role === LEADER_ROLE ? 'Leader' : titleCase(role)],
    [USER, company ? 'People' : 'You'],
    [SYSTEM, 'Muster'],
    [OUTSIDE, 'Outside data'],
    ['all', 'Everyone'],
  ]);
  return (name) => names.get(name) ?? name;
}

const NamingContext = createContext(namesWith(LEADER_ROLE, false));

/** Has everything inside call those in this conversation by the right names. */
export function Naming({ state, children }: { state: TeamState; children: ReactNode }) {
  const role = state.role ?? state.agents[0]?.role ?? LEADER_ROLE;
  const company = hasCompany(state);
  return <NamingContext value={useMemo(() => namesWith(role, company), [role, company])}>{children}</NamingContext>;
}

export const useDisplayName = (): ((name: string) => string) => use(NamingContext);
