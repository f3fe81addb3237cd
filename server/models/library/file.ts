// models.json. Reading and writing are synchronous, so that two saves cannot interleave.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { ModelChoices, ModelEntry, PROVIDERS, type Provider } from '../../../shared/api-models.ts';
import { parseOrRefuse, Refusal } from '../../../shared/refusal.ts';
import { messageOf } from '../../../shared/text.ts';

const Entry = ModelEntry.loose().refine(({ provider, baseUrl }) => provider ?? baseUrl, {
  path: ['baseUrl'],
  error: 'is needed unless there is a "provider"',
});

/** Loose, so that a save keeps whatever else the file holds. */
const Fields = ModelChoices.extend({ models: z.record(z.string(), Entry).default({}) }).loose();
export type Content = z.infer<typeof Fields>;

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
  const isModel = (name: string): boolean => Boolean(own(models, name) ?? splitName(name));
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

/** The parser's own message quotes the text around the fault, which may be a key. */
function syntaxFault(text: string, { message }: SyntaxError): string {
  const position = /at position (\d+)/.exec(message)?.[1];
  const line = position ? ` on line ${text.slice(0, Number(position)).split('\n').length}` : '';
  return `it is not valid JSON${line}`;
}

export function readContent(file: string): Content {
  let text = '';
  try {
    if (existsSync(file)) text = new TextDecoder().decode(readFileSync(file));
    return parseOrRefuse(Checked, JSON.parse(text.trim() ? text : '{}'));
  } catch (error) {
    const cause = error instanceof SyntaxError ? syntaxFault(text, error) : messageOf(error);
    throw new Refusal('invalid', `${file} cannot be used: ${cause}. Correct or delete it.`);
  }
}

export function writeContent(file: string, content: Content): void {
  const text = `${JSON.stringify(parseOrRefuse(Checked, content), null, 2)}\n`;
  const draft = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    renameSync(draft, file);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new Refusal('storage', `${file} could not be saved: ${messageOf(error)}`);
  }
}
