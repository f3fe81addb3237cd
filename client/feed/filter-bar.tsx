import { ListFilter, Search, Users, X } from 'lucide-react';
import { use, useState } from 'react';
import { ConversationContext } from '../conversation/context.ts';
import { useDisplayName } from '../team/naming.tsx';
import { IconButton } from '../ui/button.tsx';
import { Picker } from '../ui/picker.tsx';
import { type Filter, KINDS, matching, narrows } from './story.ts';

const focus = (input: HTMLInputElement | null) => input?.focus();

export function FilterBar({ filter }: { filter: Filter }) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  // The feed hears of a change a frame later, which is too late for a field's own text.
  const [words, setWords] = useState(filter.words ?? '');
  const change = (fields: Filter) => live.change({ filter: { ...live.filter, ...fields } });
  const close = () => live.change({ filter: undefined });
  const names = [...(live.state?.agents.map(({ name }) => name) ?? []), ...(live.state?.dismissed ?? [])];
  return (
    <search
      aria-label="This conversation"
      className="flex shrink-0 flex-wrap items-center gap-x-1 border-b px-3 py-1.5 text-sm md:pl-5"
    >
      <label className="flex h-7 min-w-40 flex-1 items-center gap-2 text-muted max-sm:basis-full max-sm:pl-1.5">
        <Search className="size-3.5" />
        <input
          ref={focus}
          aria-label="Search this conversation"
          placeholder="Search this conversation"
          value={words}
          onChange={({ target: { value } }) => {
            setWords(value);
            change({ words: value });
          }}
          onKeyDown={(event) => {
            if (event.key !== 'Escape' || event.nativeEvent.isComposing) return;
            event.stopPropagation();
            close();
          }}
          className="min-w-0 flex-1 text-ink outline-none"
        />
        <span role="status" className="shrink-0 px-1 text-xs tabular-nums">
          {narrows(filter) && `${matching(live.transcript.rows, filter).length}${live.firstSeq > 1 ? '+' : ''} found`}
        </span>
      </label>
      <span className="flex max-w-40">
        <Picker
          icon={Users}
          label="Agent"
          value={filter.agent ?? ''}
          options={[['', 'All agents'], ...names.map((name): [string, string] => [name, displayName(name)])]}
          onChange={(agent) => change({ agent })}
          marked={Boolean(filter.agent)}
        />
      </span>
      <span className="flex max-w-40 max-sm:mr-auto sm:max-w-52">
        <Picker
          icon={ListFilter}
          label="Kind"
          value={filter.kind ?? ''}
          options={[['', 'All kinds'], ...Object.keys(KINDS).map((kind): [string, string] => [kind, kind])]}
          onChange={(kind) => change({ kind: (kind || undefined) as Filter['kind'] })}
          marked={Boolean(filter.kind)}
        />
      </span>
      <IconButton icon={X} label="Close search" onClick={close} />
    </search>
  );
}
