import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import type { ModelConnection, ModelTest, ServerStatus } from '../../shared/api.ts';
import { parseJson, parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import { type Model, ModelError, type ModelLibrary } from '../team/ports.ts';
import { chatModel } from './chat-model.ts';
import { publicUrl } from './endpoint.ts';
import { type Library, readLibrary, saveDefault } from './library.ts';
import { Connection, readVariables } from './settings.ts';
import { tryModel } from './try-model.ts';

export interface Models extends ModelLibrary {
  routes: Hono;
  /** The default model. It is the same object until another is saved. */
  current(): Model;
  describe(): ServerStatus['model'];
  save(connection: ModelConnection): Promise<void>;
  test(connection: ModelConnection): Promise<ModelTest>;
  /** Every key known since the start, in use or not. */
  secrets(): string[];
}

const NOT_CONNECTED =
  'No model is connected. Connect one on Muster’s page, or start Muster with MUSTER_MODEL and OPENAI_API_KEY set ' +
  '(and OPENAI_BASE_URL for a provider other than OpenAI).';

/** Throws a `Refusal` that names the cause if a variable or models.json is wrong. */
export function createModels({
  dataFolder,
  env,
}: {
  dataFolder: string;
  env: NodeJS.ProcessEnv;
  secrets?: () => readonly string[];
}): Models {
  const file = join(dataFolder, 'models.json');
  const variables = readVariables(env);
  const { OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: apiKey, MUSTER_MODEL: name } = variables;
  const fromEnvironment = name ? { baseUrl, apiKey, model: name } : undefined;
  let secrets = apiKey ? [apiKey] : [];
  let chosen: ModelConnection | undefined;
  let model: Model = {
    name: 'none',
    price: () => undefined,
    contextWindow: variables.MUSTER_CONTEXT_WINDOW,
    stream: () => Promise.reject(new ModelError('fatal', NOT_CONNECTED, { refused: true })),
  };

  const connect = (connection: ModelConnection): Model =>
    chatModel({
      ...connection,
      contextWindow: connection.contextWindow ?? variables.MUSTER_CONTEXT_WINDOW,
      silenceTimeout: variables.MUSTER_SILENCE_TIMEOUT,
      secrets: () => [...secrets, connection.apiKey ?? ''],
    });

  function adopt(library: Library): void {
    const keys = Object.values(library.models).flatMap((entry) => entry.apiKey || []);
    secrets = [...new Set([...secrets, ...keys])];
    chosen = fromEnvironment ?? (library.default === undefined ? undefined : library.models[library.default]);
    if (chosen) model = connect(chosen);
  }
  adopt(readLibrary(file));

  const connectionIn = async ({ req }: Context) => parseJson(await req.text()) as ModelConnection;
  const models: Models = {
    routes: new Hono()
      .put('/model', async (c) => c.json({ saved: await models.save(await connectionIn(c)), model: models.describe() }))
      .post('/model/test', async (c) => c.json(await models.test(await connectionIn(c)))),
    choose: () => model,
    knows: () => false,
    current: () => model,
    secrets: () => secrets,

    describe() {
      if (!chosen) return null;
      return {
        baseUrl: publicUrl(chosen.baseUrl),
        model: chosen.model,
        source: fromEnvironment ? 'environment' : 'file',
      };
    },

    async save(connection) {
      if (fromEnvironment)
        throw new Refusal('conflict', 'MUSTER_MODEL sets the model. Start Muster without it to choose one here.');
      adopt(saveDefault(file, parseOrRefuse(Connection, connection)));
    },

    test: async (connection) => tryModel(connect(parseOrRefuse(Connection, connection))),
  };
  return models;
}
