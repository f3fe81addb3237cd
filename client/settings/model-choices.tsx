import type { LibraryView, SaveChoices } from '../../shared/api/models.ts';
import { choosableIn } from '../../shared/client/model-names.ts';
import { readApi } from '../session/api.ts';
import { askFirst } from '../ui/ask-first.tsx';
import { type Options, Select } from '../ui/field.tsx';
import { Group } from '../ui/group.tsx';
import { List, ListInput } from './list.tsx';
import { SelectRow } from './rows.tsx';

const without = <Value,>(record: Record<string, Value>, gone: string) =>
  Object.fromEntries(Object.entries(record).filter(([key]) => key !== gone));

/** A save replaces all aliases or fallbacks, and another tab or an editor may have added to them. */
const libraryNow = () => readApi<LibraryView>('models');

/** Which model serves when: the defaults, aliases and fallbacks. */
export function ModelChoices({ library, save }: { library: LibraryView; save(choices: SaveChoices): Promise<void> }) {
  const { aliases, fallbacks, defaultFromEnvironment } = library;
  const models: Options = library.models.map(({ name }) => [name, name]);
  const modelsAndAgents: Options = choosableIn(library).map(({ name }) => [name, name]);
  // A default stays on show although its agent is not installed.
  const names = [
    ...modelsAndAgents.map(([name]) => name),
    ...Object.keys(aliases),
    library.default,
    library.memberDefault,
  ];
  const named: Options = [...new Set(names)].flatMap((name) => (name ? [[name, name]] : []));
  async function addAlias(alias: string, model: string): Promise<void> {
    const now = await libraryNow();
    if ([...now.models, ...now.agents].some(({ name }) => name === alias))
      throw new Error(`“Alias” must not be the name of a model, which it would hide. Choose another than ${alias}.`);
    if (Object.hasOwn(now.aliases, alias) && now.aliases[alias] !== model) {
      const text = `It names ${now.aliases[alias]} now. Whatever uses it will get ${model}.`;
      await askFirst({ title: `Replace the alias ${alias}?`, verb: 'Replace', text });
    }
    await save({ aliases: { ...now.aliases, [alias]: model } });
  }
  async function removeAlias(alias: string): Promise<void> {
    const now = await libraryNow();
    if ([now.default, now.memberDefault, ...Object.values(now.fallbacks).flat()].includes(alias))
      throw new Error(`${alias} is in use under “Defaults” or “Fallbacks”. Choose another model there first.`);
    await save({ aliases: without(now.aliases, alias) });
  }
  return (
    <>
      <Group title="Defaults" about="A role that names no model follows these, also when they change.">
        <SelectRow
          label="Default model"
          hint={
            defaultFromEnvironment
              ? 'MUSTER_MODEL sets it. Start Muster without that to choose here.'
              : 'For the leader, and for solo work.'
          }
          disabled={defaultFromEnvironment}
          value={library.default ?? ''}
          options={library.default ? named : [['', 'None'], ...named]}
          save={(name) => save({ default: name || null })}
        />
        <SelectRow
          label="Members and reviewers"
          hint="A cheaper model here saves the most."
          value={library.memberDefault ?? ''}
          options={[['', 'The default'], ...named]}
          save={(name) => save({ memberDefault: name || null })}
        />
      </Group>
      <Group title="Aliases" about="Names such as sonnet or fast, for role files to use.">
        <List
          noun="alias"
          items={Object.entries(aliases).map(([key, model]) => ({ key, text: `${key} → ${model}` }))}
          add={(read) => addAlias(read('alias'), read('model'))}
          remove={removeAlias}
        >
          <ListInput name="alias" label="Alias" data-fields="aliases" maxLength={200} />
          <Select
            name="model"
            aria-label="Model that it names"
            required
            options={[['', 'For which model'], ...modelsAndAgents]}
          />
        </List>
      </Group>
      <Group title="Fallbacks" about="While a model’s provider is down, these stand in for it, in order.">
        <List
          noun="fallback"
          items={Object.entries(fallbacks).map(([key, others]) => ({ key, text: [key, ...others].join(' → ') }))}
          add={async (read) => {
            const [model, other] = [read('model'), read('other')];
            if (model === other) throw new Error('A model cannot stand in for itself. Choose two different ones.');
            const now = (await libraryNow()).fallbacks;
            await save({ fallbacks: { ...now, [model]: [...new Set([...(now[model] ?? []), other])] } });
          }}
          remove={async (model) => save({ fallbacks: without((await libraryNow()).fallbacks, model) })}
        >
          <Select
            name="model"
            aria-label="Model that is down"
            required
            options={[['', 'If this is down'], ...models]}
          />
          <Select name="other" aria-label="Model that stands in" required options={[['', 'Use this'], ...models]} />
        </List>
      </Group>
    </>
  );
}
