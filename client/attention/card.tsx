import type { ReactNode } from 'react';
import { Avatar, Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';

interface Props {
  agent: string;
  wants: string;
  /** It is for you to answer, and not only to see. */
  yours: boolean;
  children: ReactNode;
}

/** Something that an agent needs from a person. */
export function Card({ agent, wants, yours, children }: Props) {
  const displayName = useDisplayName();
  return (
    <section
      aria-label={`${displayName(agent)} ${wants}`}
      className={`space-y-2.5 rounded-xl border bg-raised p-3 ${yours ? 'border-warn/45' : ''}`}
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
