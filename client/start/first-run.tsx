import { Bot, Cpu, type LucideIcon, Play } from 'lucide-react';
import { Fragment } from 'react';
import type { LibraryView } from '../../shared/api/models.ts';
import { openDialog } from '../app/layout.ts';
import { youAreAtLeast } from '../people/you.ts';
import { callApi } from '../session/api.ts';
import { refreshStatus } from '../session/session.ts';
import { useWatched } from '../session/use-api.ts';
import { InstallCommand } from '../settings/agents.tsx';
import { attempt } from '../ui/failure.tsx';
import { startDemo } from './start.ts';

export function FirstRun() {
  return (
    <>
      <img src="/icon.svg" alt="" className="mx-auto size-10" />
      <h1 className="mb-2 text-center text-2xl font-semibold tracking-tight">Welcome to Muster</h1>
      <p className="mx-auto mb-7 max-w-md text-center text-balance text-muted">
        Give a leader a job, watch its team work, and redirect anyone in mid-sentence.
      </p>
      <div className="grid gap-3 sm:grid-cols-2">
        {youAreAtLeast('owner') ? (
          <Choice icon={Cpu} title="Connect a model" onClick={() => openDialog('model')}>
            OpenAI, Anthropic, Gemini and a dozen more, or a server on this machine.
          </Choice>
        ) : (
          <p className="rounded-xl border border-dashed p-4 text-sm text-muted">
            No model is connected yet. Ask the owner of this server to connect one.
          </p>
        )}
        <Choice icon={Play} title="Watch the demo" onClick={() => attempt(startDemo())}>
          A scripted model fixes a sample project with real tools. It needs no key.
        </Choice>
        {youAreAtLeast('owner') && <AgentChoices />}
      </div>
    </>
  );
}

const makeDefault = (name: string) => callApi('models/choices', 'PUT', { default: name }).then(refreshStatus);

function AgentChoices() {
  // The user may be installing one.
  const { body } = useWatched<LibraryView>('models');
  const installed = body?.agents.filter((agent) => agent.installed) ?? [];
  const missing = body?.agents.filter((agent) => !agent.installed && agent.install) ?? [];
  return (
    <>
      {installed.map(({ name, title }) => (
        <Choice key={name} icon={Bot} title={`Use ${title}`} onClick={() => attempt(makeDefault(name))}>
          It is installed here, and works with its own login. Muster needs no key.
        </Choice>
      ))}
      {missing.length > 0 && (
        <details className="col-span-full px-1 text-sm text-muted">
          <summary className="cursor-pointer">
            Use {installed.length > 0 ? 'another' : 'a'} coding agent that you have a login for
          </summary>
          <dl className="mt-2 grid grid-cols-[auto_1fr] gap-x-3 gap-y-1">
            {missing.map((agent) => (
              <Fragment key={agent.name}>
                <dt>{agent.title}</dt>
                <dd>
                  <InstallCommand agent={agent} />
                </dd>
              </Fragment>
            ))}
          </dl>
        </details>
      )}
    </>
  );
}

function Choice(props: { icon: LucideIcon; title: string; onClick(): void; children: string }) {
  return (
    <button
      type="button"
      onClick={props.onClick}
      className="flex flex-col gap-1 rounded-xl border bg-raised p-4 text-left shadow-xs transition-colors hover:border-accent/55"
    >
      <span className="flex items-center gap-2 font-medium">
        <props.icon className="text-accent" /> {props.title}
      </span>
      <span className="text-sm text-muted">{props.children}</span>
    </button>
  );
}
