import { Bell, Check, Cpu, Gauge, Globe, KeyRound, ListChecks, Plug, Search, SunMoon, Users } from 'lucide-react';
import { useEffect } from 'react';
import { linkToPage } from '../app/route.ts';
import { TopBar } from '../app/top-bar.tsx';
import { youAreAtLeast } from '../people/you.ts';
import { SetUpReport } from '../set-up/set-up-report.tsx';
import { Access } from './access.tsx';
import { Appearance } from './appearance.tsx';
import { Hosts } from './hosts.tsx';
import { Limits } from './limits.tsx';
import { McpServers } from './mcp-servers.tsx';
import { Models } from './models.tsx';
import { Notifications } from './notifications.tsx';
import { People } from './people.tsx';
import { forgetSave, saves } from './resource.tsx';
import { WebSearch } from './web-search.tsx';

const BROWSER = { id: 'appearance', title: 'This browser', icon: SunMoon, View: Appearance };

/** The route of each is `#/settings/ID`. */
const SECTIONS = [
  { id: 'models', title: 'Models', icon: Cpu, View: Models },
  { id: 'mcp', title: 'MCP servers', icon: Plug, View: McpServers },
  { id: 'limits', title: 'Limits and defaults', icon: Gauge, View: Limits },
  { id: 'hosts', title: 'Allowed hosts', icon: Globe, View: Hosts },
  { id: 'search', title: 'Web search', icon: Search, View: WebSearch },
  { id: 'set-up', title: 'Workspace set-up', icon: ListChecks, View: SetUpReport },
  { id: 'access', title: 'Trust and grants', icon: KeyRound, View: Access },
  { id: 'notifications', title: 'Notifications', icon: Bell, View: Notifications },
  { id: 'people', title: 'People', icon: Users, View: People },
  BROWSER,
] as const;

const reveal = (link: HTMLElement | null): void => void link?.scrollIntoView({ block: 'nearest', inline: 'center' });

export function SettingsPage({ section }: { section?: string }) {
  const owns = youAreAtLeast('owner');
  const current = owns ? (SECTIONS.find(({ id }) => id === section) ?? SECTIONS[0]) : BROWSER;
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar>
        <h1 className="flex-1 text-sm font-medium">Settings</h1>
        <Saved />
      </TopBar>
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        {owns && (
          <nav
            aria-label="Settings"
            className="flex shrink-0 gap-px overflow-x-auto p-2 max-lg:border-b lg:w-56 lg:flex-col lg:p-3 lg:pt-7"
          >
            {SECTIONS.map(({ id, title, icon: Icon }) => (
              <a
                key={id}
                ref={id === current.id ? reveal : undefined}
                href={linkToPage('settings', id)}
                aria-current={id === current.id ? 'page' : undefined}
                className="flex h-8 shrink-0 items-center gap-2 rounded-md px-2 text-sm hover:bg-wash aria-[current]:bg-line/70"
              >
                <Icon className="text-muted" /> {title}
              </a>
            ))}
          </nav>
        )}
        <div key={current.id} className="min-w-0 flex-1 overflow-y-auto">
          <div className="column max-w-[46rem] space-y-8 py-5 lg:py-7">
            <h2 className="mb-5 text-xl font-semibold tracking-tight max-lg:sr-only">{current.title}</h2>
            <current.View />
          </div>
        </div>
      </div>
    </main>
  );
}

function Saved() {
  const last = saves.use('last');
  useEffect(() => {
    const timer = last && setTimeout(forgetSave, 2500);
    return () => clearTimeout(timer);
  }, [last]);
  return (
    <p role="status" className="flex items-center gap-1 pr-2 text-sm text-good">
      {last && (
        <>
          <Check /> Saved
        </>
      )}
    </p>
  );
}
