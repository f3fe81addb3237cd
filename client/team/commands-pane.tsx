import { CircleStop, ExternalLink } from 'lucide-react';
import type { ServerList } from '../../shared/api/sandbox.ts';
import { whyNotAttend } from '../../shared/protocol/rights.ts';
import { subjectOf } from '../../shared/state/call-subject.ts';
import type { Agent, TeamState } from '../../shared/state/team-state.ts';
import { screenText } from '../../shared/transcript/screen-text.ts';
import { headline } from '../../shared/util/text.ts';
import { useCommand, useLive, useMay } from '../conversation/context.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import { isInYourCare } from '../people/you.ts';
import { IconButton } from '../ui/button.tsx';
import { Clamp } from '../ui/clamp.tsx';
import { Blank } from '../ui/empty.tsx';
import { Spinner } from '../ui/marks.tsx';
import { Name } from './identity.tsx';

/** The commands that run in the background, and the servers that they have started. */
export default function CommandsPane({ state }: { state: TeamState }) {
  const jobs = state.agents.flatMap((agent) =>
    agent.jobs.map((job) => <Job key={job.call} agent={agent.name} job={job} />),
  );
  if (jobs.length === 0)
    return <Blank>Nothing runs in the background. Development servers and long commands appear here.</Blank>;
  return (
    <div className="space-y-2 p-1">
      {isInYourCare(state) && <Servers />}
      <ul aria-label="Background commands" className="space-y-2">
        {jobs}
      </ul>
    </div>
  );
}

function Servers() {
  const { body } = useFresh<ServerList>('servers');
  return body?.servers.map(({ port, url }) => (
    <a
      key={port}
      href={url}
      target="_blank"
      rel="noreferrer"
      className="flex h-8 items-center gap-2 rounded-lg border bg-raised px-2.5 text-sm hover:bg-wash"
    >
      <span className="shrink-0 font-medium">Port {port}</span>
      <span className="min-w-0 flex-1 truncate text-xs text-accent">{url}</span>
      <ExternalLink className="size-3.5 text-muted" />
    </a>
  ));
}

function Job({ agent, job }: { agent: string; job: Agent['jobs'][number] }) {
  const command = useCommand();
  const kills = useMay(whyNotAttend);
  const output = useLive(({ outputs }) => outputs.get(job.call));
  const line = subjectOf(job);
  return (
    <li className="divide-y rounded-lg border bg-raised">
      <div className="pr-1 pb-1.5 pl-2.5">
        <div className="flex min-h-8 items-center gap-1.5 text-sm">
          <Spinner /> <Name name={agent} />
          {kills && (
            <IconButton
              icon={CircleStop}
              label={`Kill ${headline(line, 60)}`}
              className="ml-auto [&_svg]:size-3.5"
              onClick={() => command('kill', { call: job.call })}
            />
          )}
        </div>
        <p title={line} className="code line-clamp-3">
          {line}
        </p>
      </div>
      <div className="code px-2.5 py-1.5 text-[11px] leading-4 text-muted">
        <Clamp tail height={128}>
          {screenText(output ?? '') || 'No output yet.'}
        </Clamp>
      </div>
    </li>
  );
}
