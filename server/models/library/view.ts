// The model library as the page shows it, without keys.
import {
  type AgentInfo,
  type LibraryView,
  type ModelInfo,
  PROVIDERS,
  type ProviderInfo,
} from '../../../shared/api/models.ts';
import type { OutsideAgent } from '../agents/outside-agent.ts';
import { shownUrl } from '../endpoint.ts';
import { isPrivateHost } from './base-url.ts';
import { own } from './file.ts';
import { hiddenIn } from './hidden.ts';
import type { Library } from './library.ts';
import type { LibraryModel } from './library-model.ts';
import { PRESETS } from './presets.ts';
import { listedPrices } from './prices.ts';
import { type Environment, variableIn } from './variables.ts';

function infoOf(model: LibraryModel, source: ModelInfo['source']): ModelInfo {
  const { name, entry, endpoint, problem, outage, remedies } = model;
  const { provider, baseUrl, apiKey, contextWindow, prices, quirks } = entry;
  return {
    name,
    source,
    entry: {
      provider,
      baseUrl: baseUrl && shownUrl(baseUrl),
      apiKey: variableIn(apiKey) && apiKey,
      model: entry.model,
      contextWindow,
      prices,
      quirks,
    },
    provider: endpoint.provider ?? null,
    baseUrl: shownUrl(endpoint.baseUrl),
    api: endpoint.quirks.api,
    hasKey: Boolean(endpoint.apiKey),
    contextWindow: model.contextWindow,
    windowKnown: model.knownWindow !== undefined,
    prices: prices ?? listedPrices(endpoint.provider, entry.model) ?? null,
    learned: remedies.length > 0 ? [...new Set(remedies.map(({ change }) => change))] : undefined,
    problem,
    downUntil: outage.active ? outage.until : undefined,
  };
}

/** Without its arguments and environment, which can hold a key. */
function agentInfoOf({ name, spec, isInstalled, install, problem }: OutsideAgent, library: Library): AgentInfo {
  const source = own(library.content.models, name) ? 'file' : 'preset';
  return { name, title: spec.title, source, command: spec.command, installed: isInstalled, install, problem };
}

export function viewOf(library: Library): LibraryView {
  const { models, memberDefault, aliases, fallbacks } = library.content;
  const { MUSTER_MODEL } = library.environment.settings;
  const chosen = [library.defaultName, memberDefault, ...Object.values(aliases), ...Object.entries(fallbacks).flat(2)];
  const all = new Set([...Object.keys(models), ...chosen].flatMap((name) => (name && library.find(name)) || []));
  const sourceOf = ({ name, entry }: LibraryModel): ModelInfo['source'] => {
    if (own(models, name) === entry) return 'file';
    return name === MUSTER_MODEL ? 'environment' : 'preset';
  };
  return {
    default: library.defaultName,
    memberDefault,
    aliases,
    fallbacks,
    models: [...all].map((model) => ({ ...infoOf(model, sourceOf(model)), hidden: hiddenIn(library, model.name) })),
    agents: library.allAgents().map((agent) => agentInfoOf(agent, library)),
    defaultFromEnvironment: MUSTER_MODEL !== undefined,
    problem: library.problem,
  };
}

export const providersOf = (environment: Environment): ProviderInfo[] =>
  PROVIDERS.map((id) => {
    const baseUrl = environment.baseUrlOf(id);
    return {
      id,
      name: PRESETS[id].name,
      baseUrl: shownUrl(baseUrl) || null,
      keyVariable: `${PRESETS[id].prefix}_API_KEY`,
      hasKey: environment.keysOf(id).length > 0 && baseUrl !== undefined,
      local: PRESETS[id].local ?? (baseUrl !== undefined && URL.canParse(baseUrl) && isPrivateHost(baseUrl)),
    };
  });
