import { CalendarClock, Inbox, type LucideIcon, Settings, Shapes } from 'lucide-react';
import { type ComponentType, lazy } from 'react';
import type { Access } from '../../shared/protocol/people.ts';
import { youAreAtLeast } from '../people/you.ts';

interface Page {
  /** Its route is `#/ID`. */
  id: string;
  title: string;
  icon: LucideIcon;
  /** Whether the sidebar lists it above the conversations or below them. */
  place: 'top' | 'bottom';
  /** The least that a person must be to open it. */
  access: Access;
  View: ComponentType<{ section?: string }>;
}

/** Every page but the start page and the conversations. Each loads when it is first opened. */
const PAGES: Page[] = [
  {
    id: 'inbox',
    title: 'Inbox',
    icon: Inbox,
    place: 'top',
    access: 'operator',
    View: lazy(async () => ({ default: (await import('../inbox/inbox-page.tsx')).InboxPage })),
  },
  {
    id: 'schedules',
    title: 'Schedules',
    icon: CalendarClock,
    place: 'top',
    access: 'owner',
    View: lazy(async () => ({ default: (await import('../schedules/schedules-page.tsx')).SchedulesPage })),
  },
  {
    id: 'studio',
    title: 'Studio',
    icon: Shapes,
    place: 'top',
    access: 'operator',
    View: lazy(async () => ({ default: (await import('../studio/studio-page.tsx')).StudioPage })),
  },
  {
    id: 'settings',
    title: 'Settings',
    icon: Settings,
    place: 'bottom',
    access: 'viewer',
    View: lazy(async () => ({ default: (await import('../settings/settings-page.tsx')).SettingsPage })),
  },
];

export const yourPages = (): Page[] => PAGES.filter(({ access }) => youAreAtLeast(access));
