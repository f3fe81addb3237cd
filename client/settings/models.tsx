import { Cpu, Pencil, Plus, Trash2, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import type { LibraryView, ModelInfo, ModelTest } from '../../shared/api/models.ts';
import { choosableIn } from '../../shared/client/model-names.ts';
import { readApi } from '../session/api.ts';
import { formatCount } from '../team/spend.tsx';
import { Banner } from '../ui/banner.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { formatTime } from '../ui/format.ts';
import { Group } from '../ui/group.tsx';
import { Spinner, Tag } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { Agents } from './agents.tsx';
import { ModelChoices } from './model-choices.tsx';
import { ModelDialog } from './model-dialog.tsx';
import { Resource, type Write } from './resource.tsx';
import { TestResult } from './test-result.tsx';

export function Models() {
  const [adding, setAdding] = useState(false);
  return (
    <Resource<LibraryView> path="models">
      {(library, write) => (
        <>
          {library.problem && (
            <Banner icon={TriangleAlert} tone="bad">
              {library.problem}
            </Banner>
          )}
          <Group
            title="Library"
            about="Roles, tasks and conversations choose from these by name."
            action={
              <Button onClick={() => setAdding(true)}>
                <Plus className="size-3.5" /> Add a model
              </Button>
            }
          >
            {library.models.length === 0 && (
              <Empty icon={Cpu} title="No model yet">
                Add one from a hosted provider, or from a server on this machine.
              </Empty>
            )}
            {library.models.map((model) => (
              <Model key={model.name} model={model} isDefault={model.name === library.default} write={write} />
            ))}
          </Group>
          <Agents library={library} write={write} />
          {(library.default || choosableIn(library).length > 0) && (
            <ModelChoices library={library} save={(choices) => write('models/choices', 'PUT', choices)} />
          )}
          {adding && <ModelDialog write={write} onClose={() => setAdding(false)} />}
        </>
      )}
    </Resource>
  );
}

function Model({ model, isDefault, write }: { model: ModelInfo; isDefault: boolean; write: Write }) {
  const { name, source, baseUrl, contextWindow, windowKnown, prices, problem, downUntil, learned } = model;
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const [test, setTest] = useState<ModelTest>();
  const { busy, error, run } = useAction();
  const forgetting = useAction();
  const close = () => setDialog(undefined);
  function edit(): void {
    setDialog('edit');
    setTest(undefined);
  }
  const facts = [
    baseUrl.replace(/^\w+:\/\/|\/.*/g, ''),
    `${formatCount(contextWindow)} window${windowKnown ? '' : ' (assumed)'}`,
    prices ? `$${prices.input} in, $${prices.output} out` : 'Prices unknown',
  ];
  return (
    <section aria-label={name} className="space-y-1">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1 pr-2">
          <h4 className="flex flex-wrap items-center gap-x-2 font-medium">
            <span className="min-w-0">{name}</span>
            {isDefault && <Tag tone="accent">Default</Tag>}
            {source === 'environment' && <Tag>MUSTER_MODEL</Tag>}
            {downUntil && <Tag tone="warn">Down until {formatTime(downUntil)}</Tag>}
          </h4>
          <p className="text-muted">{facts.filter(Boolean).join(' · ')}</p>
        </div>
        {busy && <Spinner />}
        <Button
          look="quiet"
          small
          disabled={busy}
          onClick={() => run(async () => setTest(await readApi('models/test', 'POST', { name })))}
        >
          Test
        </Button>
        <IconButton icon={Pencil} label={`Edit ${name}`} onClick={edit} />
        {source === 'file' && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setDialog('remove')} />}
      </div>
      {learned && (
        <div className="flex items-center gap-1 text-muted">
          <p className="min-w-0 flex-1">After a refusal, Muster {learned.join(' and ')}.</p>
          <Button
            look="quiet"
            small
            onClick={() => forgetting.run(() => write(`models/learned?name=${encodeURIComponent(name)}`, 'DELETE'))}
          >
            Forget
          </Button>
        </div>
      )}
      <ErrorText>{error ?? forgetting.error ?? problem}</ErrorText>
      <TestResult test={test} testing={busy} />
      {dialog === 'edit' && <ModelDialog model={model} write={write} onClose={close} />}
      {dialog === 'remove' && (
        <Confirm
          title={`Remove ${name}?`}
          verb="Remove"
          onConfirm={() => write(`models/entry?name=${encodeURIComponent(name)}`, 'DELETE')}
          onClose={close}
        >
          <p>Its key goes with it, as do the defaults, aliases and fallbacks that name it.</p>
        </Confirm>
      )}
    </section>
  );
}
