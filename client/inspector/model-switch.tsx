import { Brain, Cpu } from 'lucide-react';
import type { LibraryView } from '../../shared/api/models.ts';
import { choosableIn } from '../../shared/client/model-names.ts';
import type { Thinking } from '../../shared/protocol/records.ts';
import type { Agent } from '../../shared/state/team-state.ts';
import { useCommand } from '../conversation/context.ts';
import { useApi } from '../session/use-api.ts';
import { Picker } from '../ui/picker.tsx';

type Options = [string, string][];

/** The agent's model and thinking mode. A change holds from its next round. */
export function ModelSwitch({ agent }: { agent: Agent }) {
  const command = useCommand();
  const library = useApi<LibraryView>('models').body;
  const model = agent.model ?? agent.context?.model ?? '';
  const names = new Set([
    model,
    ...choosableIn(library).map(({ name }) => name),
    ...Object.keys(library?.aliases ?? {}),
  ]);
  const unset: Options = agent.thinking ? [] : [['', 'Default thinking']];
  return (
    <span className="-ml-1.5 flex max-w-full">
      <Picker
        icon={Cpu}
        label="Model"
        value={model}
        options={[...names].map((name) => [name, name || 'Default model'])}
        onChange={(model) => command('switch', { agent: agent.name, model })}
      />
      <Picker
        icon={Brain}
        label="Thinking mode"
        value={agent.thinking ?? ''}
        options={[...unset, ['fast', 'Fast'], ['thinking', 'Thinking']]}
        onChange={(thinking) => command('switch', { agent: agent.name, thinking: thinking as Thinking })}
      />
    </span>
  );
}
