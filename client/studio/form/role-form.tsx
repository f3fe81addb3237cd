import { TriangleAlert } from 'lucide-react';
import type { RoleList } from '../../../shared/api/conversations.ts';
import type { FormTool } from '../../../shared/api/library/role-form.ts';
import type { LibraryView } from '../../../shared/api/models.ts';
import { choosableIn } from '../../../shared/client/model-names.ts';
import { useApi } from '../../session/use-api.ts';
import { Banner } from '../../ui/banner.tsx';
import { Field, LinesField, SelectField } from '../../ui/field.tsx';
import { Tick, Ticks } from '../../ui/tick.tsx';
import { onSaveKey } from '../source-field.tsx';
import { Members } from './members.tsx';
import type { Form, Values } from './use-role-form.ts';

const TOOLS: Record<FormTool, string> = {
  read_file: 'Read files',
  list_files: 'List files',
  search_files: 'Search in files',
  write_file: 'Write files',
  edit_file: 'Edit files',
  run_command: 'Run commands',
  web_fetch: 'Fetch web pages',
  web_search: 'Search the web',
  browser: 'Use a browser',
  'mcp__*': 'All MCP tools',
};

const BLANK: Values = { name: '', description: '', model: '', tools: [], denied: [], delegates: [], delegatable: true };

interface Props {
  form: Form;
  roles: RoleList['roles'];
  onSave(): void;
  className: string;
}

export function RoleForm({ form: { values, fault, behind, change }, roles, onSave, className }: Props) {
  const { name, description, model, tools, denied, delegates, delegatable } = values ?? BLANK;
  const library = useApi<LibraryView>('models').body;
  const models = [...choosableIn(library).map(({ name }) => name), ...Object.keys(library?.aliases ?? {}), model];
  const bind = (field: 'name' | 'description' | 'model') => ({
    onChange: ({ target }: { target: { value: string } }) => change({ field, value: target.value }),
  });
  const members = (
    <Members roles={roles} chosen={delegates} onChange={(item, on) => change({ field: 'delegates', item, on })} />
  );
  return (
    <section
      aria-label="Role form"
      onKeyDown={onSaveKey(onSave)}
      className={`min-h-0 space-y-4 overflow-y-auto bg-panel p-4 max-xl:flex-1 xl:w-88 xl:shrink-0 xl:border-r xl:px-5 ${className}`}
    >
      {fault && (
        <div className="sticky top-0 z-10 rounded-lg bg-panel wrap-anywhere">
          <Banner icon={TriangleAlert} tone="warn">
            {fault}
          </Banner>
        </div>
      )}
      <fieldset disabled={!values || behind} className={`min-w-0 space-y-4 ${values ? '' : 'opacity-50'}`}>
        <Field label="Name" maxLength={100} value={name} {...bind('name')} />
        <LinesField
          prose
          label="Description"
          hint={delegatable && 'A leader picks its members by this.'}
          value={description}
          {...bind('description')}
        />
        <SelectField
          label="Model"
          value={model}
          options={[...new Set(['', ...models])].map((one) => [one, one || 'Default model'])}
          {...bind('model')}
        />
        {/* A role that only leads is a team, and its members matter most. */}
        {!delegatable && members}
        <Ticks title="Tools" hint={denied.length > 0 ? 'Another field of the file denies the grey ones.' : undefined}>
          <div className="grid grid-flow-col grid-cols-2 grid-rows-5 gap-x-3">
            {(Object.keys(TOOLS) as FormTool[]).map((item) => (
              <Tick
                key={item}
                title={item}
                checked={tools.includes(item)}
                disabled={denied.includes(item)}
                onChange={(on) => change({ field: 'tools', item, on })}
              >
                {TOOLS[item]}
              </Tick>
            ))}
          </div>
        </Ticks>
        {delegatable && members}
      </fieldset>
    </section>
  );
}
