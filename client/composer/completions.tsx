import { Users } from 'lucide-react';
import { Avatar, displayName } from '../team/identity.tsx';

interface Props {
  id: string;
  names: string[];
  active: number;
  onPick(name: string): void;
}

const reveal = (option: HTMLElement | null): void => void option?.scrollIntoView({ block: 'nearest' });

/** The focus stays in the composer, which moves through these with the arrow keys. */
export function Completions({ id, names, active, onPick }: Props) {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Recipients"
      className="absolute bottom-full z-10 mb-1.5 max-h-[45dvh] w-80 max-w-full overflow-y-auto rounded-lg border bg-raised p-1 shadow-lg"
    >
      {names.map((name, index) => (
        <div
          key={name}
          ref={index === active ? reveal : undefined}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onMouseDown={(event) => {
            event.preventDefault();
            onPick(name);
          }}
          className="flex cursor-pointer items-center gap-2 rounded-md p-1 text-sm hover:bg-wash aria-selected:bg-wash"
        >
          {name === 'all' ? <Users className="m-1 text-muted" /> : <Avatar name={name} />}
          <span className="truncate">{displayName(name)}</span>
        </div>
      ))}
    </div>
  );
}
