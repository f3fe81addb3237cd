import { Eye } from 'lucide-react';
import { useLive } from '../conversation/context.ts';
import { session } from '../session/session.ts';
import { Chip } from '../ui/chip.tsx';
import { PopoverHeading } from '../ui/popover.tsx';
import { isYou, nameOrYou, personName } from './you.ts';

/** Who else has the conversation open. Alone or offline, you see nothing of it. */
export function Presence() {
  const { people = [], count = 0 } = useLive((live) => live.presence) ?? {};
  const offline = session.use('offline');
  if (offline || count < 2) return null;
  const first = people.find((name) => !isYou(name));
  return (
    <Chip
      icon={Eye}
      label="Also watching"
      value={`${personName(first)}${count > 2 ? ` +${count - 2}` : ''}`}
      terse
      align="end"
      className="sm:w-56"
    >
      <PopoverHeading>Watching now</PopoverHeading>
      <ul className="text-sm wrap-anywhere *:px-2 *:py-1">
        {people.map((name) => (
          <li key={name}>{nameOrYou(name)}</li>
        ))}
        {count > people.length && <li className="text-muted">and {count - people.length} more</li>}
      </ul>
    </Chip>
  );
}
