import type { ReactNode } from 'react';
import { useRoute } from '../app/route.ts';
import { Avatar, Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';

interface Props {
  /** The id of the approval or the question. */
  request: string;
  agent: string;
  wants: string;
  /** It is for you to answer, and not only to see. */
  yours: boolean;
  children: ReactNode;
}

const reveal = (card: HTMLElement | null): void => void card?.scrollIntoView({ block: 'nearest' });

/** Something that an agent needs from a person. */
export function Card({ request, agent, wants, yours, children }: Props) {
  const displayName = useDisplayName();
  const isLinked = useRoute().request === encodeURIComponent(request);
  return (
    <section
      ref={isLinked ? reveal : undefined}
      aria-current={isLinked || undefined}
      aria-label={`${displayName(agent)} ${wants}`}
      className={`space-y-2.5 rounded-xl border bg-raised p-3 scroll-my-3 aria-[current]:ring-2 aria-[current]:ring-accent ${yours ? 'border-warn/45' : ''}`}
    >
      <header className="flex items-center gap-2 text-sm">
        <Avatar name={agent} />
        <p className="min-w-0 [&_bdi]:whitespace-normal">
          <Name name={agent} /> {wants}
        </p>
      </header>
      {children}
    </section>
  );
}
