import { delMany, keys } from 'idb-keyval';
import { CircleUser, LogOut } from 'lucide-react';
import { useState } from 'react';
import { isSomeoneElses } from '../session/own-key.ts';
import { MenuItem } from '../ui/button.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { Tag } from '../ui/marks.tsx';
import { Popover } from '../ui/popover.tsx';
import { ACCESS, personName, you } from './you.ts';

/** Whoever uses this browser next finds neither the token nor any draft of yours. Other people's drafts wait for them. */
async function signOut(): Promise<void> {
  const toForget = (key: string): boolean => !isSomeoneElses(key);
  await delMany((await keys<string>()).filter(toForget));
  for (const key of Object.keys(localStorage).filter(toForget)) localStorage.removeItem(key);
  sessionStorage.clear();
  location.replace(location.pathname);
}

/** Who you are, at the foot of the sidebar. */
export function Account() {
  const [leaving, setLeaving] = useState(false);
  const { name, access } = you();
  const { label, meaning } = ACCESS[access];
  const shown = personName(name);
  return (
    <>
      <Popover
        label="Your access"
        className="sm:w-64"
        button={(props) => (
          <MenuItem icon={CircleUser} badge={shown !== label && <Tag>{label}</Tag>} {...props}>
            <span className="sr-only">Signed in as</span> {shown}
          </MenuItem>
        )}
      >
        <p className="mb-1 border-b px-2 pt-1 pb-2 text-xs text-muted">
          <span className="block text-sm font-medium text-ink">{label}</span> {meaning}
        </p>
        <MenuItem icon={LogOut} data-closes onClick={() => setLeaving(true)}>
          Sign out
        </MenuItem>
      </Popover>
      {leaving && (
        <Confirm title="Sign out?" verb="Sign out of Muster" onConfirm={signOut} onClose={() => setLeaving(false)}>
          <p>
            This browser forgets your token and whatever you have not sent or saved. You need your link to come back.
          </p>
        </Confirm>
      )}
    </>
  );
}
