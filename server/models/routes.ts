import { type Context, Hono } from 'hono';
import type { z } from 'zod';
import { EntryQuery, ListOffered, SaveChoices, SaveEntry, TestModel } from '../../shared/api/models.ts';
import { parseJson, parseOrRefuse, Refusal } from '../../shared/protocol/refusal.ts';
import { type Content, own } from './library/file.ts';
import { completed, otherFieldsOf } from './library/hidden.ts';
import type { Library } from './library/library.ts';
import { offeredAt } from './library/offered.ts';
import { tryModel } from './library/try-model.ts';
import { providersOf, viewOf } from './library/view.ts';

const bodyOf = async <Schema extends z.ZodType>(schema: Schema, { req }: Context): Promise<z.infer<Schema>> =>
  parseOrRefuse(schema, parseJson(await req.text()));

const unknown = (name: string): Refusal => new Refusal('not_found', `The library has no model named "${name}".`);

export function modelRoutes(library: Library): Hono {
  function respond(c: Context, edit?: (content: Content) => Content): Response {
    if (edit) library.change(edit);
    else library.refresh(true);
    return c.json(viewOf(library));
  }

  return new Hono()
    .get('/models', (c) => respond(c))
    .get('/models/providers', (c) => c.json({ providers: providersOf(library.environment) }))
    .put('/models/entry', async (c) => {
      const body = await bodyOf(SaveEntry, c);
      const { name } = body;
      const entry = completed(library, body);
      return respond(c, (content) => {
        if (own(content.aliases, name))
          throw new Refusal(
            'conflict',
            `"${name}" is already an alias. Give the model another name, or remove the alias.`,
          );
        const whole = { ...entry, ...otherFieldsOf(own(content.models, name)) };
        return { ...content, default: content.default ?? name, models: { ...content.models, [name]: whole } };
      });
    })
    .delete('/models/entry', (c) =>
      respond(c, (content) => without(content, parseOrRefuse(EntryQuery, c.req.query()).name)),
    )
    .put('/models/choices', async (c) => {
      const choices = await bodyOf(SaveChoices, c);
      const { MUSTER_MODEL } = library.environment.settings;
      if (MUSTER_MODEL && choices.default === MUSTER_MODEL) delete choices.default;
      if (MUSTER_MODEL && choices.default !== undefined)
        throw new Refusal('conflict', 'MUSTER_MODEL sets the default. Start Muster without it to choose one here.');
      const given = Object.entries(choices).map(([field, value]) => [field, value ?? undefined]);
      return respond(c, (content) => ({ ...content, ...Object.fromEntries(given) }));
    })
    .post('/models/offered', async (c) => {
      const entry = completed(library, await bodyOf(ListOffered, c));
      const { endpoint, problem } = library.connect('', { ...entry, model: '' });
      return c.json(problem ? { ok: false, message: problem } : await offeredAt(endpoint));
    })
    .post('/models/test', async (c) => {
      const { name = '', entry, keepKey } = await bodyOf(TestModel, c);
      library.refresh(true);
      const tried = entry ? completed(library, { name, entry, keepKey }) : library.find(name)?.entry;
      if (!tried) throw unknown(name);
      // Connected afresh, so that a test is no part of the model's record of failures.
      return c.json(await tryModel(library.connect(name || tried.model, tried)));
    });
}

/** The library less one entry and every choice that leads to it. If that was the default, the first other entry is. */
function without(content: Content, name: string): Content {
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
