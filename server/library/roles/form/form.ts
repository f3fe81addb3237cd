// The studio's form for a role. It is read from the text, and each change is written back into the text.
import { FORM_TOOLS, type RoleChange, type RoleForm } from '../../../../shared/api/library/role-form.ts';
import { sameName } from '../../../../shared/protocol/names.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import { cleanText } from '../../loader/files.ts';
import { readDocument } from '../../loader/header.ts';
import type { LoadedRole } from '../role.ts';
import { keyIn, setField } from './set-field.ts';
import { toolsOf, withTool } from './tools.ts';

/** Gives the role of a text, with all that it inherits. */
type Load = (text: string) => LoadedRole;

/** The field that lists the role's tools. */
const listIn = ({ source: { fields } }: LoadedRole) =>
  fields.tools === undefined && fields.allowedTools !== undefined ? 'allowedTools' : 'tools';

function valuesOf(loaded: LoadedRole): RoleForm['values'] {
  const { role, source } = loaded;
  const possible = toolsOf({ ...source.fields, [listIn(loaded)]: '*' });
  const tools = toolsOf(source.fields);
  return {
    name: source.fields.name ?? '',
    description: role.description,
    model: role.model ?? '',
    tools,
    denied: FORM_TOOLS.filter((tool) => !possible.includes(tool) && !tools.includes(tool)),
    delegates: [...role.delegates],
    delegatable: role.delegatable,
  };
}

/** Of a list of models the first counts, and the others are kept for the tool that reads them. */
function withModel(text: string, model: string): string {
  const old: unknown = Reflect.get(readDocument(text).header.values, keyIn(text, 'model') ?? 'model');
  if (!model) return setField(text, 'model', 'inherit');
  return setField(text, 'model', Array.isArray(old) ? [model, ...old.filter((other) => other !== model)] : model);
}

function apply(text: string, change: RoleChange, load: Load): string {
  if (change.field === 'model') return withModel(text, change.value);
  if (!('on' in change)) return setField(text, change.field, change.value.trim());
  const loaded = load(text);
  if (change.field === 'delegates') {
    const others = loaded.role.delegates.filter((id) => !sameName(id, change.item));
    return setField(text, 'delegates', change.on ? [...others, change.item] : others);
  }
  const hasTool = ({ source }: LoadedRole): boolean => toolsOf(source.fields).includes(change.item);
  if (hasTool(loaded) === change.on) return text;
  const field = listIn(loaded);
  const tools = withTool(loaded.source.fields[field], change.item, change.on);
  const changed = tools && setField(text, field, tools);
  if (changed && hasTool(load(changed)) === change.on) return changed;
  throw new Error(`another limit in the file decides on ${change.item}`);
}

export function formOf(written: string, change: RoleChange | undefined, load: Load): RoleForm {
  let values: RoleForm['values'];
  try {
    values = valuesOf(load(written));
    if (!change) return { text: written, values };
    const text = apply(cleanText(written), change, load);
    return { text, values: valuesOf(load(text)) };
  } catch (error) {
    const failed = values ? `change ${change?.field}` : 'read this file';
    return { text: written, values, fault: `The form cannot ${failed}: ${messageOf(error)}. Edit the text instead.` };
  }
}
