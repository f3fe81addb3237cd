import { Flag, Info } from 'lucide-react';
import type { CSSProperties } from 'react';
import { LEADER, SYSTEM, USER } from '../../shared/names.ts';

const NAMES = new Map([
  [LEADER, 'Leader'],
  [USER, 'You'],
  [SYSTEM, 'Muster'],
  ['all', 'Everyone'],
]);
export const displayName = (name: string): string => NAMES.get(name) ?? name;

const LEADER_HUE = 278;
const MEMBER_HUES = [150, 55, 240, 350, 110, 195, 22, 318];

/** Its constants give each built-in role a colour of its own. */
const hash = (text: string): number =>
  Array.from(text).reduce((sum, letter) => (sum * 5 + letter.charCodeAt(0)) % 1009, 0);

/** The colour follows from the name alone, so it is the same in every tab. Members of one role get different ones. */
function colourOf(name: string): { className: string; style?: CSSProperties } {
  if (name === USER || name === SYSTEM) return { className: '' };
  const [, role = '', number = 0] = name.match(/^(.*)_(\d+)$/) ?? [];
  const place = hash(role) + Number(number);
  const hue = name === LEADER ? LEADER_HUE : MEMBER_HUES[place % MEMBER_HUES.length];
  return { className: 'agent-colour', style: { '--hue': hue } as CSSProperties };
}

export function Avatar({ name }: { name: string }) {
  const { className, style } = colourOf(name);
  const Icon = name === LEADER ? Flag : name === SYSTEM && Info;
  return (
    <span
      aria-hidden
      style={style}
      className={`grid size-6 shrink-0 place-items-center rounded-md bg-current/13 text-[10px] leading-none font-semibold ${className}`}
    >
      {Icon ? <Icon className="size-3.5" /> : `${Array.from(name)[0]}${name.match(/\d+$/) ?? ''}`}
    </span>
  );
}

export function Name({ name }: { name: string }) {
  const { className, style } = colourOf(name);
  return (
    <bdi style={style} title={name} className={`truncate font-medium ${className}`}>
      {displayName(name)}
    </bdi>
  );
}
