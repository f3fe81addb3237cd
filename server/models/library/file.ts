// The schema of models.json, and how it is read and written.
import { z } from 'zod';
import { AgentEntry, ModelChoices, ModelEntry, PROVIDERS, type Provider } from '../../../shared/api/models.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import { withValue } from '../../platform/settings/jsonc/edit.ts';
import { editJsonFile, readJsonFile } from '../../platform/settings/jsonc/file.ts';
import { AGENT_PRESETS } from '../agents/presets.ts';

const ServedEntry = ModelEntry.loose().refine(({ provider, baseUrl }) => provider ?? baseUrl, {
  path: ['baseUrl'],
  error: 'is needed unless there is a "provider"',
});

export const isAgent = (entry: unknown): entry is AgentEntry => Object.hasOwn(Object(entry), 'agent');

/** Not a union, whose errors would not say which field is wrong. */
const Entry = z.unknown().transform((entry, context): ModelEntry | AgentEntry => {
  const { data, error } = (isAgent(entry) ? AgentEntry.loose() : ServedEntry).safeParse(entry);
  for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
  return data ?? z.NEVER;
});

/** Loose, so that a save keeps whatever else the file holds. */
const Fields = ModelChoices.extend({ models: z.record(z.string(), Entry).default({}) }).loose();
export type ModelsFile = z.infer<typeof Fields>;

/** The entries that are not agents. */
export const servedIn = ({ models }: ModelsFile): Record<string, ModelEntry> =>
  Object.fromEntries(Object.entries(models).flatMap(([name, entry]) => (isAgent(entry) ? [] : [[name, entry]])));

/** Looks a name up without finding inherited properties such as `constructor`. */
export const own = <Value>(record: Record<string, Value>, name: string): Value | undefined =>
  Object.hasOwn(record, name) ? record[name] : undefined;

/** The parts of `provider/model`. */
export function splitName(name: string): { provider: Provider; model: string } | undefined {
  const [first = '', ...rest] = name.split('/');
  const provider = PROVIDERS.find((id) => id === first.toLowerCase());
  const model = rest.join('/');
  return provider && model ? { provider, model } : undefined;
}

const Checked = Fields.superRefine(({ models, aliases, fallbacks, ...defaults }, context) => {
  const isModel = (name: string): boolean => Boolean(own(models, name) ?? own(AGENT_PRESETS, name) ?? splitName(name));
  const check = (path: string[], name?: string, mayBeAlias = true): void => {
    if (name === undefined || isModel(name) || (mayBeAlias && own(aliases, name))) return;
    const message = `must be one of the names under "models"${mayBeAlias ? ', an alias' : ''} or provider/model, not "${name}"`;
    context.addIssue({ code: 'custom', path, message });
  };
  check(['default'], defaults.default);
  check(['memberDefault'], defaults.memberDefault);
  for (const [alias, name] of Object.entries(aliases)) check(['aliases', alias], name, false);
  // A key may also be the model that MUSTER_MODEL names, which the file cannot know.
  for (const [key, names] of Object.entries(fallbacks)) for (const name of names) check(['fallbacks', key], name);
});

export const readContent = (file: string): ModelsFile => readJsonFile(file, Checked).checked;

export function writeContent(file: string, content: ModelsFile): void {
  const checked = parseOrRefuse(Checked, content);
  editJsonFile(file, (text) => withValue(text, checked));
}
