import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { AgentEntry, AgentInfo, LibraryView, ModelTest } from '../../shared/api/models.ts';
import { readApi } from '../session/api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { Group } from '../ui/group.tsx';
import { Spinner, Tag } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { AgentDialog } from './agent-dialog.tsx';
import type { Write } from './resource.tsx';
import { TestResult } from './test-result.tsx';

export function Agents({ library, write }: { library: LibraryView; write: Write }) {
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Group
        title="Coding agents"
        about="Choose one wherever you would choose a model. It uses its own login."
        action={
          <Button onClick={() => setAdding(true)}>
            <Plus className="size-3.5" /> Add an agent
          </Button>
        }
      >
        {library.agents.map((agent) => (
          <Agent key={agent.name} agent={agent} isDefault={agent.name === library.default} write={write} />
        ))}
      </Group>
      {adding && <AgentDialog write={write} onClose={() => setAdding(false)} />}
    </>
  );
}

function Agent({ agent, isDefault, write }: { agent: AgentInfo; isDefault: boolean; write: Write }) {
  const { name, source, installed, install, command, problem } = agent;
  const [edited, setEdited] = useState<AgentEntry>();
  const [removing, setRemoving] = useState(false);
  const [test, setTest] = useState<ModelTest>();
  const testing = useAction();
  const opening = useAction();
  const query = `?name=${encodeURIComponent(name)}`;
  async function edit(): Promise<void> {
    setEdited(await readApi(`models/agent${query}`));
    setTest(undefined);
  }
  return (
    <section aria-label={name} className="space-y-1">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1 pr-2">
          <h4 className="flex flex-wrap items-center gap-x-2 font-medium">
            <span className="min-w-0">{name}</span>
            {isDefault && <Tag tone="accent">Default</Tag>}
            {!installed && <Tag>Not installed</Tag>}
          </h4>
          <p className="text-muted wrap-anywhere">
            {installed || !install ? `Runs ${command}` : <InstallCommand agent={agent} />}
          </p>
        </div>
        {testing.busy && <Spinner />}
        {installed && (
          <Button
            look="quiet"
            small
            disabled={testing.busy}
            onClick={() => testing.run(async () => setTest(await readApi('models/test', 'POST', { name })))}
          >
            Test
          </Button>
        )}
        <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => opening.run(edit)} />
        {source === 'file' && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(true)} />}
      </div>
      <ErrorText>{testing.error ?? opening.error ?? problem}</ErrorText>
      <TestResult test={test} testing={testing.busy} how="one short prompt" />
      {edited && <AgentDialog saved={{ name, ...edited }} write={write} onClose={() => setEdited(undefined)} />}
      {removing && (
        <Confirm
          title={`Remove ${name}?`}
          verb="Remove"
          onConfirm={() => write(`models/entry${query}`, 'DELETE')}
          onClose={() => setRemoving(false)}
        >
          <p>Its variables go with it, as do the defaults and aliases that name it. Its program stays installed.</p>
        </Confirm>
      )}
    </section>
  );
}

export const InstallCommand = ({ agent }: { agent: AgentInfo }) => (
  <code className="rounded bg-wash px-1 text-xs wrap-anywhere select-all">{agent.install}</code>
);
