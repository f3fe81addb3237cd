import { Flag, Info, User } from 'lucide-react';
import { type CSSProperties, use } from 'react';
import { isAgentName, LEADER, SYSTEM, USER } from '../../shared/protocol/names.ts';
import { ConversationContext } from '../conversation/context.ts';
import type { LiveConversation } from '../conversation/live-conversation.ts';
import { ownHue } from './hues.ts';
import { useDisplayName } from './naming.tsx';

const ICONS = new Map([
  [LEADER, Flag],
  [USER, User],
  [SYSTEM, Info],
]);

/** The class and style that give an element an agent's colour. Outside a conversation it follows from the name. */
export function useColour(name: string): { className: string; style?: CSSProperties } {
  const live: LiveConversation | undefined = use(ConversationContext);
  if (!isAgentName(name)) return { className: '' };
  return { className: 'agent-colour', style: { '--hue': live?.hues.get(name) ?? ownHue(name) } as CSSProperties };
}

export function Avatar({ name }: { name: string }) {
  const displayName = useDisplayName();
  const { className, style } = useColour(name);
  // A role that works alone has its initial, as a member does.
  const isSolo = name === LEADER && displayName(name) !== 'Leader';
  const Icon = isSolo ? undefined : ICONS.get(name);
  return (
    <span
      aria-hidden
      style={style}
      className={`grid size-6 shrink-0 place-items-center rounded-md bg-current/10 text-[10px] leading-none font-semibold ${className}`}
    >
      {Icon ? <Icon className="size-3.5" /> : `${Array.from(displayName(name))[0]}${name.match(/\d+$/) ?? ''}`}
    </span>
  );
}

export function Name({ name }: { name: string }) {
  const displayName = useDisplayName();
  const { className, style } = useColour(name);
  return (
    <bdi style={style} title={displayName(name)} className={`truncate font-medium ${className}`}>
      {displayName(name)}
    </bdi>
  );
}
