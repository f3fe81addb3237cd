import { CalendarClock, Inbox, type LucideIcon, Settings, Shapes } from 'lucide-react';
import { type ComponentType, lazy } from 'react';

interface Page {
  /** Its route is `#/ID`. */
  id: string;
  title: string;
  icon: LucideIcon;
  /** Whether the sidebar lists it above the conversations or below them. */
  place: 'top' | 'bottom';
  View: ComponentType<{ section?: string }>;
}

/** Every page but the start page and the conversations. Each loads when it is first opened. */
export const PAGES: Page[] = [
  {
    id: 'inbox',
    title: 'Inbox',
    icon: Inbox,
    place: 'top',
    View: lazy(async () => ({ default: (await import('../inbox/inbox-page.tsx')).InboxPage })),
  },
  {
    id: 'schedules',
    title: 'Schedules',
    icon: CalendarClock,
    place: 'top',
    View: lazy(async () => ({ default: (await import('../schedules/schedules-page.tsx')).SchedulesPage })),
  },
  {
    id: 'studio',
    title: 'Studio',
    icon: Shapes,
    place: 'top',
    View: lazy(async () => ({ default: (await import('../studio/studio-page.tsx')).StudioPage })),
  },
  {
    id: 'settings',
    title: 'Settings',
    icon: Settings,
    place: 'bottom',
    View: lazy(async () => ({ default: (await import('../settings/settings-page.tsx')).SettingsPage })),
  },
];
