import type { ReactNode } from 'react';
import { Avatar, displayName, Name } from '../team/identity.tsx';

/** Something that an agent needs from the user. */
export function Card({ agent, wants, children }: { agent: string; wants: string; children: ReactNode }) {
  return (
    <section
      aria-label={`${displayName(agent)} ${wants}`}
      className="space-y-2.5 rounded-xl border border-warn/45 bg-raised p-3"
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
