import { join } from 'node:path';
import type { Hono } from 'hono';
import type { ServerStatus } from '../../shared/api/conversations.ts';
import type { AgentEntry, LibraryView, ModelEntry, ModelTest } from '../../shared/api/models.ts';
import { choosableIn } from '../../shared/client/model-names.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { type Model, ModelError, type ModelLibrary } from '../team/ports.ts';
import type { ToolSpec } from '../team/tool.ts';
import { OutsideAgent } from './agents/outside-agent.ts';
import { shownUrl } from './endpoint.ts';
import { isAgent, own } from './library/file.ts';
import { Learned } from './library/learned.ts';
import { Library } from './library/library.ts';
import type { LibraryModel } from './library/library-model.ts';
import { Environment } from './library/variables.ts';
import { viewOf } from './library/view.ts';
import type { TestOptions } from './live-test/live-test.ts';
import { modelRoutes, withEntry } from './routes.ts';

export type TestAgent = (agent: OutsideAgent, options: TestOptions) => Promise<ModelTest>;

export interface Models extends ModelLibrary {
  routes: Hono;
  describe(): ServerStatus['model'];
  /** Why the default model cannot be called, such as a missing key. */
  defaultProblem(): string | undefined;
  /** Tests the model or agent of that name, or else the default, with real requests. Undefined if there is none. */
  test(name: string | undefined, options: TestOptions): Promise<ModelTest | undefined>;
  endpointOf(name: string): LibraryModel['endpoint'] | undefined;
  /** The outside agent of that name, if it is one. */
  agentNamed(name: string): OutsideAgent | undefined;
  /** The presets, installed or not, and the entries. */
  agents(): OutsideAgent[];
  /** Adds an agent, or replaces how it is started. The rest of its entry is kept. */
  saveAgent(name: string, agent: AgentEntry['agent']): LibraryView;
  /** Every key known since the start, in use or not. */
  secrets(): string[];
}

const NOT_CONNECTED =
  'No model is connected. Connect one on Muster’s page, or start Muster with MUSTER_MODEL set to provider/model ' +
  'and the provider’s key in its usual variable, such as OPENAI_API_KEY.';

const NO_MODEL: Model = {
  name: 'none',
  price: () => undefined,
  contextWindow: 128_000,
  stream: () => Promise.reject(new ModelError('fatal', NOT_CONNECTED, { refused: true })),
};

/** Throws a `Refusal` that names the cause if a variable or models.json is wrong. */
export function createModels({
  dataFolder,
  env,
  secrets = () => [],
  tools = async () => [],
  testAgent,
}: {
  dataFolder: string;
  env: NodeJS.ProcessEnv;
  secrets?: () => readonly string[];
  /** Those that a model is tested with. */
  tools?: () => Promise<ToolSpec[]>;
  testAgent?: TestAgent;
}): Models {
  const learned = new Learned(join(dataFolder, 'models-learned.json'));
  const library = new Library(join(dataFolder, 'models.json'), new Environment(env), learned, secrets);

  const find = (name: string | undefined): LibraryModel | OutsideAgent | undefined =>
    name ? (library.findAgent(name) ?? library.find(name)) : undefined;

  /** An agent counts even with a problem. Whoever names one does not mean a model to be paid for in its place. */
  function usable(name: string | undefined): LibraryModel | OutsideAgent | undefined {
    const model = find(name);
    return model?.problem && !(model instanceof OutsideAgent) ? undefined : model;
  }

  /** A default that cannot be called is still chosen, so that its error says why. */
  function defaultFor(place: 'leader' | 'member'): LibraryModel | OutsideAgent | undefined {
    return find((place === 'member' && library.content.memberDefault) || library.defaultName);
  }

  async function testEntry(name: string, entry: ModelEntry, options: TestOptions): Promise<ModelTest> {
    const { testModel } = await import('./live-test/live-test.ts');
    // Connected afresh, so that a failed test does not count towards an outage.
    const connect = (tried: ModelEntry) => library.connect(name, tried, { withFallbacks: false });
    return testModel(entry, connect, await tools(), options);
  }

  const test: Models['test'] = async (name, options) => {
    const model = name ? find(name) : defaultFor('leader');
    if (model instanceof OutsideAgent) return testAgent?.(model, options);
    return model && testEntry(model.name, model.entry, options);
  };

  return {
    routes: modelRoutes(library, test, testEntry),
    test,

    choose(wanted, place) {
      library.refresh();
      const model = usable(wanted.find(usable)) ?? defaultFor(place);
      if (!model) return NO_MODEL;
      if (model instanceof OutsideAgent) return model;
      return (model.outage.active && library.fallbackFor(model)) || model;
    },

    knows(name) {
      library.refresh();
      return usable(name) !== undefined;
    },

    names: () =>
      choosableIn(viewOf(library))
        .map(({ name }) => name)
        .filter(usable),

    defaultProblem: () => defaultFor('leader')?.problem,

    endpointOf: (name) => library.find(name)?.endpoint,

    agentNamed: (name) => library.findAgent(name),

    agents: () => library.allAgents(),

    saveAgent(name, agent) {
      library.change((content) => {
        const saved = own(content.models, name);
        if (saved && !isAgent(saved))
          throw new Refusal('conflict', `"${name}" is a model. Give the agent another name.`);
        return withEntry(content, name, { ...saved, agent });
      });
      return viewOf(library);
    },

    secrets() {
      library.refresh();
      return library.keys;
    },

    describe() {
      library.refresh();
      const model = defaultFor('leader');
      if (!model) return null;
      const source = library.environment.settings.MUSTER_MODEL ? 'environment' : 'file';
      if (model instanceof OutsideAgent) return { baseUrl: '', model: model.name, source };
      return { baseUrl: shownUrl(model.endpoint.baseUrl), model: model.endpoint.model, source };
    },
  };
}
