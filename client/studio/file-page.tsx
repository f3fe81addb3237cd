import { Layers, ShieldQuestionMark, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import type { DefinitionFile, DefinitionKindName } from '../../shared/api/library/studio.ts';
import { useWatched } from '../session/use-api.ts';
import { TrustOffer } from '../set-up/trust-offer.tsx';
import { leadsTeam } from '../start/roles.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { Dashboard } from './dashboard.tsx';
import type { Definitions, Entry } from './definitions.ts';
import { drafts } from './drafts.ts';
import { Editor } from './editor.tsx';
import { FileMenu } from './file-menu.tsx';
import { FileHeading } from './file-parts.tsx';
import { Knowledge } from './knowledge.tsx';
import { RoleFindings } from './role-findings.tsx';
import { SkillSwitch } from './skill-settings.tsx';
import { TryRole } from './try-role.tsx';

const ROLE_VIEWS = { Dashboard, Findings: RoleFindings, Knowledge };

function needOfTrust(kind: DefinitionKindName, { state, untrusted }: Entry, tab: string): string | undefined {
  if (state === 'held') return `This ${kind} would replace another, so it is held back until you trust this workspace.`;
  if (untrusted && tab === 'Knowledge') return 'This role cannot search its documents until you trust this workspace.';
  return undefined;
}

interface Props {
  definitions: Definitions;
  entry: Entry;
  /** The empty text opens none. */
  onOpen(file: string): void;
}

export function FilePage({ definitions, entry, onOpen }: Props) {
  const { file, name, state, by } = entry;
  const path = state === 'new' ? undefined : definitions.route('/file', { file });
  const saved = useWatched<DefinitionFile>(path);
  const hasDraft = file in drafts.use('byFile');
  const [tab, setTab] = useState<'File' | keyof typeof ROLE_VIEWS>('File');
  const isRole = definitions.kind === 'role' && state === 'active';
  const RoleView = isRole && tab !== 'File' && ROLE_VIEWS[tab];
  const need = needOfTrust(definitions.kind, entry, tab);

  function onSaved(next: DefinitionFile): void {
    if (next.file === file) saved.replace(next);
    onOpen(next.file);
  }

  return (
    <section aria-label={name} className="flex min-w-0 flex-1 flex-col">
      <header className="shrink-0 border-b px-3 lg:px-5">
        <div className="flex items-center gap-2 py-3">
          <FileHeading
            name={name}
            path={state === 'new' ? `A new ${definitions.kind}` : file}
            onBack={() => onOpen('')}
          />
          {isRole && (
            <TryRole
              role={name}
              isTeam={definitions.roles.some((role) => role.file === file && leadsTeam(role))}
              workspace={definitions.workspace}
            />
          )}
          {definitions.kind === 'skill' && (state === 'active' || state === 'disabled') && (
            <SkillSwitch name={name} enabled={state === 'active'} onChanged={definitions.reload} />
          )}
          {saved.body && <FileMenu definitions={definitions} name={name} saved={saved.body} onOpen={onOpen} />}
        </div>
        {isRole && (
          <div className="pb-2 lg:-ml-2">
            <Tabs<typeof tab>
              label="View"
              value={tab}
              tabs={(['File', 'Dashboard', 'Findings', 'Knowledge'] as const).map((one) => [one, one])}
              onChange={setTab}
            />
          </div>
        )}
      </header>
      {need && (
        <div className="shrink-0 border-b p-3 empty:hidden lg:px-5">
          <TrustOffer workspace={definitions.workspace} need={need} onTrusted={definitions.reload} />
        </div>
      )}
      {RoleView ? (
        <div className="min-h-0 flex-1 overflow-y-auto">
          <div className="column space-y-7 py-6">
            <RoleView role={name} workspace={definitions.workspace} />
          </div>
        </div>
      ) : saved.body || state === 'new' || (saved.error && hasDraft) ? (
        <Editor definitions={definitions} file={file} saved={saved.body} onSaved={onSaved} onFailed={saved.reload} />
      ) : !saved.error ? (
        <Loading />
      ) : state === 'held' ? (
        <Empty icon={ShieldQuestionMark} title="This file is held back">
          <p>It opens here once the workspace is trusted. Until then, read it where it lies.</p>
        </Empty>
      ) : by ? (
        <Empty icon={Layers} title="This file is shadowed">
          <p>Another {definitions.kind} has the same name and a higher rank.</p>
          <Button className="mt-4 text-ink" onClick={() => onOpen(by)}>
            Open the one in effect
          </Button>
        </Empty>
      ) : (
        <Empty icon={TriangleAlert} title="This file cannot be opened">
          <p role="alert">{state === 'refused' ? entry.about : saved.error}</p>
        </Empty>
      )}
    </section>
  );
}
