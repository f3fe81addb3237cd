import { prefer, preferences } from '../app/preferences.ts';
import { canNotify } from '../inbox/alerts.ts';
import { Group } from '../ui/group.tsx';
import { SelectRow, SwitchRow } from './rows.tsx';

async function setNotifications(notifications: boolean): Promise<void> {
  if (notifications && (await Notification.requestPermission()) !== 'granted')
    throw new Error('The browser blocks notifications from this page. Allow them in its site settings.');
  prefer({ notifications });
}

export function Appearance() {
  const theme = preferences.use('theme');
  const notifications = preferences.use('notifications');
  return (
    <Group title="Preferences" about="They are kept in this browser, not on the server.">
      <SelectRow
        label="Theme"
        value={theme}
        options={[
          ['system', 'System'],
          ['light', 'Light'],
          ['dark', 'Dark'],
        ]}
        save={async (theme) => prefer({ theme })}
      />
      <SwitchRow
        label="Desktop notifications"
        hint={
          canNotify()
            ? 'When a team needs you, pauses or finishes while you are looking elsewhere.'
            : 'This browser offers none to this page. They need localhost or HTTPS.'
        }
        disabled={!canNotify()}
        value={notifications && canNotify() && Notification.permission === 'granted'}
        save={setNotifications}
      />
    </Group>
  );
}
