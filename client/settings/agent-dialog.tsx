import type { AgentEntry, LibraryView } from '../../shared/api/models.ts';
import { readApi } from '../session/api.ts';
import { askIfChanged } from '../ui/ask-first.tsx';
import { Field, LinesField, More, NOT_BLANK, textIn } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Tick } from '../ui/tick.tsx';
import { hostsIn } from './host-names.ts';
import { linesOf, programIn, targetOf } from './mcp-form.ts';
import type { Write } from './resource.tsx';

interface Props {
  /** The one to edit. */
  saved?: { name: string; agent: AgentEntry['agent'] };
  write: Write;
  onClose(): void;
}

export function AgentDialog({ saved, write, onClose }: Props) {
  async function save(form: FormData): Promise<void> {
    const name = saved?.name ?? textIn(form, 'name');
    const { models, agents } = await readApi<LibraryView>('models');
    if (!saved && [...models, ...agents].some((other) => other.name === name))
      throw new Error(`The library already has ${name}. Give this one another name.`);
    if (saved) {
      const now = await readApi<AgentEntry>(`models/agent?${new URLSearchParams({ name: saved.name })}`);
      await askIfChanged(saved.name, saved.agent, now.agent);
    }
    const { command, args, env } = programIn(form, 'Command', saved?.agent ?? {});
    const hosts = hostsIn(textIn(form, 'hosts') ?? '');
    const read = textIn(form, 'read')?.split(/\s*\n\s*/);
    // Without arguments, a vendor's command gets those that Muster knows it needs.
    const agent = {
      command,
      args: args?.length ? args : undefined,
      env,
      hosts: hosts.length ? hosts : undefined,
      read,
      operators: form.has('operators') || undefined,
    };
    await write('models/agent', 'PUT', { name, agent });
  }
  return (
    <FormDialog title={saved ? `Edit ${saved.name}` : 'Add an agent'} onSubmit={save} onClose={onClose}>
      {!saved && (
        <Field label="Name" name="name" required pattern={NOT_BLANK} hint="Roles and tasks choose it by this." />
      )}
      <Field
        label="Command"
        name="target"
        data-fields="command args"
        required
        defaultValue={targetOf(saved?.agent ?? {})}
        placeholder="my-agent --acp"
        hint="It must speak the Agent Client Protocol."
      />
      <Field
        label="Hosts"
        name="hosts"
        defaultValue={saved?.agent.hosts?.join(', ')}
        placeholder="api.example.com"
        hint="Those that it needs from the sandbox, such as its model’s."
      />
      <LinesField
        label="Environment"
        name="env"
        defaultValue={linesOf(saved?.agent ?? {}, 'env')}
        placeholder="NAME=value, one to a line"
      />
      <Tick name="operators" defaultChecked={saved?.agent.operators}>
        Let operators give it work. They can then read its login.
      </Tick>
      <More startsOpen={Boolean(saved?.agent.read)}>
        <LinesField
          label="Files and folders that it reads"
          name="read"
          defaultValue={saved?.agent.read?.join('\n')}
          placeholder="~/.my-agent, one to a line"
        />
      </More>
    </FormDialog>
  );
}
