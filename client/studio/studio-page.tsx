import { Plus, SlidersHorizontal, Users } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { DefinitionKindName } from '../../shared/api/library/studio.ts';
import { goToPage, linkToPage } from '../app/route.ts';
import { TopBar } from '../app/top-bar.tsx';
import { youAreAtLeast } from '../people/you.ts';
import { useWorkspace } from '../session/session.ts';
import { WorkspaceChip } from '../start/chips.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { WaitingChanges } from '../waiting/waiting-changes.tsx';
import { DefinitionList } from './definition-list.tsx';
import { useDefinitions } from './definitions.ts';
import { newDraft } from './drafts.ts';
import { FilePage } from './file-page.tsx';
import { KINDS, TEAM_TEMPLATE } from './kinds.ts';
import { MemoryView } from './memory-view.tsx';
import { PluginsView } from './plugins-view.tsx';
import { SkillSettings } from './skill-settings.tsx';
import { useRemembered } from './use-remembered.ts';

const ORDER = Object.keys(KINDS) as DefinitionKindName[];
const SECTIONS: [section: string, title: string][] = [
  ...ORDER.map((kind): [string, string] => [`${kind}s`, KINDS[kind].title]),
  ['memory', 'Memory'],
  ['plugins', 'Plugins'],
];

/** Its routes are `#/studio/SECTION`. `#/studio/new-team` opens the roles with a draft of a team. */
export function StudioPage({ section }: { section?: string }) {
  // An operator has a memory, and the rest is for owners.
  const isOwner = youAreAtLeast('owner');
  const tabs = SECTIONS.filter(([one]) => isOwner || one === 'memory');
  const [current = ''] = tabs.find(([one]) => one === section) ?? tabs[0] ?? [];
  const kind = ORDER.find((one) => `${one}s` === current);
  const usual = useWorkspace();
  const [chosen, choose] = useRemembered('workspace');
  const workspace = chosen || usual;
  const sections = <Tabs label="Kind" value={current} tabs={tabs} onChange={(next) => goToPage('studio', next)} />;
  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <TopBar>
        <h1 className="mr-1 text-sm font-medium sm:border-r sm:pr-4">Studio</h1>
        <div className="min-w-0 overflow-x-auto p-0.5 max-sm:hidden">{sections}</div>
        <div className="flex min-w-14 flex-1 justify-end">
          <WorkspaceChip value={workspace} onChange={choose} />
        </div>
      </TopBar>
      {/* A phone's bar has no room for both the tabs and the workspace. */}
      <div className="shrink-0 overflow-x-auto px-2 py-1 sm:hidden">{sections}</div>
      {isOwner && <WaitingChanges workspace={workspace} className="m-3 max-h-[60dvh] shrink-0 overflow-y-auto" />}
      {kind && (
        <DefinitionsView key={kind + workspace} kind={kind} workspace={workspace} wantsTeam={section === 'new-team'} />
      )}
      {current === 'memory' && <MemoryView key={workspace} workspace={workspace} />}
      {current === 'plugins' && <PluginsView />}
    </main>
  );
}

interface ViewProps {
  kind: DefinitionKindName;
  workspace: string;
  wantsTeam: boolean;
}

function DefinitionsView({ kind, workspace, wantsTeam }: ViewProps) {
  const definitions = useDefinitions(kind, workspace);
  const [file, open] = useRemembered(kind);
  const [tuning, setTuning] = useState(false);
  const entry = definitions.entries?.find((one) => one.file === file);
  const { icon, title, about, template } = KINDS[kind];

  const create = (text: string): void => open(newDraft({ kind, workspace, text }));
  useEffect(() => {
    if (!wantsTeam) return;
    create(TEAM_TEMPLATE);
    location.replace(linkToPage('studio', 'roles'));
  }, [wantsTeam]);

  return (
    <div className="flex min-h-0 flex-1">
      <div className={`flex min-w-0 flex-col max-lg:flex-1 lg:w-72 lg:border-r ${entry ? 'max-lg:hidden' : ''}`}>
        <DefinitionList definitions={definitions} current={file} onOpen={open}>
          {kind === 'skill' && (
            <IconButton icon={SlidersHorizontal} label="Suggestions and guards" onClick={() => setTuning(true)} />
          )}
          {kind === 'role' && (
            <IconButton
              icon={Users}
              look="plain"
              label="New team"
              className="size-8"
              onClick={() => create(TEAM_TEMPLATE)}
            />
          )}
          <IconButton
            icon={Plus}
            look="plain"
            label={`New ${kind}`}
            className="size-8"
            onClick={() => create(template)}
          />
        </DefinitionList>
      </div>
      {entry ? (
        <FilePage key={file} definitions={definitions} entry={entry} onOpen={open} />
      ) : (
        <div className="grid flex-1 place-items-center pb-24 max-lg:hidden">
          <Empty icon={icon} title={title}>
            <p>{about} Choose one to edit, or write your own.</p>
            <Button look="primary" className="mt-4" onClick={() => create(template)}>
              Create a {kind}
            </Button>
          </Empty>
        </div>
      )}
      {tuning && <SkillSettings definitions={definitions} onClose={() => setTuning(false)} />}
    </div>
  );
}
