import type { Entry } from '../../shared/protocol/events.ts';
import { LEADER } from '../../shared/protocol/names.ts';
import type { TeamState } from '../../shared/state/team-state.ts';

const LEADER_HUE = 278;
const MEMBER_HUES = [150, 55, 240, 350, 110, 195, 22, 318];

/** The two constants are chosen so that each built-in role gets a colour of its own. */
const hash = (text: string): number =>
  Array.from(text).reduce((sum, letter) => (sum * 5 + letter.charCodeAt(0)) % 1009, 0);

/** Every member's hue, starting with the one that its name prefers. Members of one role prefer different ones. */
function preferences(name: string): number[] {
  const [, role = '', number = 0] = name.match(/^(.*)_(\d+)$/) ?? [];
  const first = (hash(role) + Number(number)) % MEMBER_HUES.length;
  return [...MEMBER_HUES.slice(first), ...MEMBER_HUES.slice(0, first)];
}

export const ownHue = (name: string): number | undefined => (name === LEADER ? LEADER_HUE : preferences(name)[0]);

/** Gives each member without a hue the least used one. They choose in the order that they joined, so tabs agree. */
export function assignHues(hues: Map<string, number>, state: TeamState, latest: Entry[]): void {
  const joined = latest.flatMap(({ event }) => (event.type === 'agent.spawned' ? event.agent : []));
  const earlier = [...state.dismissed, ...state.agents.map(({ name }) => name)].filter(
    (name) => !joined.includes(name),
  );
  const uses = (hue: number) => [...hues.values()].filter((used) => used === hue).length;
  for (const name of [...earlier, ...joined])
    if (name !== LEADER && !hues.has(name))
      hues.set(
        name,
        preferences(name).reduce((best, hue) => (uses(hue) < uses(best) ? hue : best)),
      );
}
