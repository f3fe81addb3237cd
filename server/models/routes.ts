import { type Context, Hono } from 'hono';
import { z } from 'zod';
import {
  EntryQuery,
  LibraryView,
  ListOffered,
  type ModelEntry,
  ModelTest,
  OfferedModels,
  ProviderInfo,
  SaveChoices,
  SaveEntry,
  TestModel,
} from '../../shared/api/models.ts';
import { parseOrRefuse, Refusal } from '../../shared/protocol/refusal.ts';
import { bodyOf, forOperators, forOwners } from '../platform/route.ts';
import { type ModelsFile, own, servedIn } from './library/file.ts';
import { otherFieldsOf, withHiddenParts } from './library/hidden.ts';
import type { Library } from './library/library.ts';
import { listModels } from './library/offered.ts';
import { providersOf, viewOf } from './library/view.ts';

type Test = (name: string, options: { signal: AbortSignal }) => Promise<ModelTest | undefined>;
type TestEntry = (name: string, entry: ModelEntry, options: { signal: AbortSignal }) => Promise<ModelTest>;

const ProviderList = z.object({ providers: z.array(ProviderInfo) });

const unknown = (name: string): Refusal => new Refusal('not_found', `The library has no model named "${name}".`);

export function modelRoutes(library: Library, test: Test, testEntry: TestEntry): Hono {
  function respond(c: Context, edit?: (content: ModelsFile) => ModelsFile): Response {
    if (edit) library.change(edit);
    else library.refresh(true);
    return c.json(viewOf(library));
  }

  return new Hono()
    .get('/models', forOperators('The model library, without keys', LibraryView), (c) => respond(c))
    .get('/models/providers', forOwners('The providers that Muster knows', ProviderList), (c) =>
      c.json({ providers: providersOf(library.environment) }),
    )
    .put(
      '/models/entry',
      forOwners('Add or replace an entry. The first becomes the default', LibraryView, { body: SaveEntry }),
      async (c) => {
        const body = await bodyOf(c, SaveEntry);
        const { name } = body;
        const entry = withHiddenParts(library, body);
        return respond(c, (content) =>
          withEntry(content, name, { ...entry, ...otherFieldsOf(own(servedIn(content), name)) }),
        );
      },
    )
    .delete(
      '/models/entry',
      forOwners('Remove an entry, and the choices that name it', LibraryView, { query: EntryQuery }),
      (c) => respond(c, (content) => without(content, parseOrRefuse(EntryQuery, c.req.query()).name)),
    )
    .delete(
      '/models/learned',
      forOwners('Forget what a model has refused, so that it is sent that again', LibraryView, { query: EntryQuery }),
      (c) => {
        const { name } = parseOrRefuse(EntryQuery, c.req.query());
        const model = library.find(name);
        if (!model) throw unknown(name);
        model.forgetRemedies();
        return respond(c);
      },
    )
    .put(
      '/models/choices',
      forOwners('Replace the given choices. Null unsets a default', LibraryView, { body: SaveChoices }),
      async (c) => {
        const choices = await bodyOf(c, SaveChoices);
        const { MUSTER_MODEL } = library.environment.settings;
        if (MUSTER_MODEL && choices.default === MUSTER_MODEL) delete choices.default;
        if (MUSTER_MODEL && choices.default !== undefined)
          throw new Refusal('conflict', 'MUSTER_MODEL sets the default. Start Muster without it to choose one here.');
        const given = Object.entries(choices).map(([field, value]) => [field, value ?? undefined]);
        return respond(c, (content) => ({ ...content, ...Object.fromEntries(given) }));
      },
    )
    .post(
      '/models/offered',
      forOwners('Ask a provider for its models', OfferedModels, { body: ListOffered }),
      async (c) => {
        const entry = withHiddenParts(library, await bodyOf(c, ListOffered));
        const { endpoint, problem } = library.connect('', { ...entry, model: '' });
        return c.json(problem ? { ok: false, message: problem } : await listModels(endpoint));
      },
    )
    .post(
      '/models/test',
      forOwners('Play a short scenario with `entry`, or else the model or agent `name`', ModelTest, {
        body: TestModel,
      }),
      async (c) => {
        const { name = '', entry, keepKey } = await bodyOf(c, TestModel);
        library.refresh(true);
        const options = { signal: c.req.raw.signal };
        const result = entry
          ? await testEntry(name || entry.model, withHiddenParts(library, { name, entry, keepKey }), options)
          : name && (await test(name, options));
        if (!result) throw unknown(name);
        return c.json(result);
      },
    );
}

/** The first entry becomes the default. */
export function withEntry(content: ModelsFile, name: string, entry: ModelsFile['models'][string]): ModelsFile {
  if (own(content.aliases, name))
    throw new Refusal('conflict', `"${name}" is already an alias. Give the model another name, or remove the alias.`);
  return { ...content, default: content.default ?? name, models: { ...content.models, [name]: entry } };
}

/** Removes an entry and every choice that names it. If it was the default, the first remaining entry becomes that. */
function without(content: ModelsFile, name: string): ModelsFile {
  if (!own(content.models, name)) throw unknown(name);
  const stays = (other = ''): boolean => (own(content.aliases, other) ?? other) !== name;
  const kept = <Value>(record: Record<string, Value>) => Object.entries(record).filter(([key]) => stays(key));
  const models = Object.fromEntries(kept(content.models));
  return {
    ...content,
    models,
    default: stays(content.default) ? content.default : Object.keys(models)[0],
    memberDefault: stays(content.memberDefault) ? content.memberDefault : undefined,
    aliases: Object.fromEntries(kept(content.aliases)),
    fallbacks: Object.fromEntries(kept(content.fallbacks).map(([key, names]) => [key, names.filter(stays)])),
  };
}
