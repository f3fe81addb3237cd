import type { AgentInfo, LibraryView } from '../../shared/api/models.ts';
import { ErrorText } from '../ui/field.tsx';
import { Group } from '../ui/group.tsx';
import { Tag } from '../ui/marks.tsx';

export const Agents = ({ library }: { library: LibraryView }) => (
  <Group
    title="Coding agents"
    about="Choose one wherever you would choose a model. It uses its own login. Add others in models.json."
  >
    {library.agents.map((agent) => (
      <section key={agent.name} aria-label={agent.name}>
        <h4 className="flex flex-wrap items-center gap-x-2 font-medium">
          <span className="min-w-0">{agent.name}</span>
          {agent.name === library.default && <Tag tone="accent">Default</Tag>}
          {!agent.installed && <Tag>Not installed</Tag>}
        </h4>
        <p className="text-muted">
          {agent.installed || !agent.install ? `Runs ${agent.command}` : <InstallCommand agent={agent} />}
        </p>
        <ErrorText>{agent.problem}</ErrorText>
      </section>
    ))}
  </Group>
);

export const InstallCommand = ({ agent }: { agent: AgentInfo }) => (
  <code className="rounded bg-wash px-1 text-xs wrap-anywhere select-all">{agent.install}</code>
);
