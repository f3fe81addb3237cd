import { statSync } from 'node:fs';
import { type Connection, type ModelEntry, PROVIDERS } from '../../../shared/api/models.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { log } from '../../platform/log.ts';
import { CREDENTIAL_NAME } from '../../platform/secrets/secrets.ts';
import { OutsideAgent } from '../agents/outside-agent.ts';
import { AGENT_PRESETS } from '../agents/presets.ts';
import { providerAt } from './address.ts';
import { isAgent, type ModelsFile, own, readContent, servedIn, splitName, writeContent } from './file.ts';
import type { Learned } from './learned.ts';
import { LibraryModel } from './library-model.ts';
import { PRESETS } from './presets.ts';
import type { Throttle } from './throttle.ts';
import { type Environment, variableIn } from './variables.ts';

const RECHECK_MS = 500;

const credentialsIn = (env: Record<string, string> = {}): string[] =>
  Object.entries(env).flatMap(([name, value]) => (CREDENTIAL_NAME.test(name) ? value : []));

/** Turns names into models, by the environment and by models.json as it is now. */
export class Library {
  content: ModelsFile;
  /** Why the file, as it is now, is not in effect. */
  problem?: string;
  /** Every key known since the start, in use or not. */
  keys: string[];
  private known = new Map<string, LibraryModel | undefined>();
  private agents = new Map<string, OutsideAgent | undefined>();
  private readonly throttles = new Map<string, Throttle>();
  private version: string;
  private checkedAt = Date.now();

  /** Throws a `Refusal` if the file is wrong. */
  constructor(
    private readonly file: string,
    readonly environment: Environment,
    private readonly learned: Learned,
    private readonly otherSecrets: () => readonly string[],
  ) {
    const agentsVariables = Object.values(AGENT_PRESETS).flatMap(({ variables = [] }) => variables);
    this.keys = [
      ...PROVIDERS.flatMap((provider) => environment.keysOf(provider)),
      ...agentsVariables.flatMap((name) => (CREDENTIAL_NAME.test(name) && environment.get(name)) || []),
    ];
    this.version = this.fileVersion();
    this.content = this.adopt(readContent(file));
  }

  get defaultName(): string | undefined {
    return this.environment.settings.MUSTER_MODEL ?? this.content.default;
  }

  /** Reloads the file if it has changed. Unless `now`, it looks at most twice a second. */
  refresh(now = false): void {
    if (!now && Math.abs(Date.now() - this.checkedAt) < RECHECK_MS) return;
    this.checkedAt = Date.now();
    const version = this.fileVersion();
    if (version === this.version) return;
    this.version = version;
    try {
      this.content = this.adopt(readContent(this.file));
    } catch (error) {
      this.problem = messageOf(error);
      log.error(this.problem);
    }
  }

  change(edit: (content: ModelsFile) => ModelsFile): void {
    writeContent(this.file, edit(readContent(this.file)));
    this.version = '';
    this.refresh(true);
  }

  find(given: string): LibraryModel | undefined {
    const name = own(this.content.aliases, given) ?? given;
    if (this.findAgent(given)) return undefined;
    if (!this.known.has(name)) {
      const entry = this.entryOf(name);
      this.known.set(name, entry ? this.connect(name, entry) : this.savedAs(name));
    }
    return this.known.get(name);
  }

  findAgent(given: string): OutsideAgent | undefined {
    const name = own(this.content.aliases, given) ?? given;
    if (!this.agents.has(name)) {
      const preset = own(AGENT_PRESETS, name);
      const entry = own(this.content.models, name) ?? (preset && { agent: { command: preset.command } });
      this.agents.set(name, isAgent(entry) ? new OutsideAgent(name, entry, this.environment) : undefined);
    }
    return this.agents.get(name);
  }

  /** The presets, installed or not, and the entries. */
  allAgents(): OutsideAgent[] {
    const names = Object.keys({ ...AGENT_PRESETS, ...this.content.models });
    return [...new Set(names.flatMap((name) => this.findAgent(name) ?? []))];
  }

  /** The first of a model's fallbacks that is working. */
  fallbackFor(model: LibraryModel): LibraryModel | undefined {
    return Object.entries(this.content.fallbacks)
      .flatMap(([name, others]) => (this.find(name) === model ? others : []))
      .map((name) => this.find(name))
      .find((other) => other && !other.problem && !other.outage.active);
  }

  connect(name: string, entry: ModelEntry, { withFallbacks = true } = {}): LibraryModel {
    const { MUSTER_MODEL } = this.environment.settings;
    return new LibraryModel(name, entry, {
      environment: this.environment,
      learned: this.learned,
      throttles: this.throttles,
      isNamedByVariable: Boolean(MUSTER_MODEL && (own(this.content.aliases, MUSTER_MODEL) ?? MUSTER_MODEL) === name),
      secrets: () => [...this.keys, ...this.otherSecrets()],
      standInFor: (model) => (withFallbacks ? this.nextFallback(model) : undefined),
    });
  }

  /** The model to try after `model`: its own fallback, or else the next fallback of the model that it replaces. */
  private nextFallback(model: LibraryModel): LibraryModel | undefined {
    const replaced = Object.entries(this.content.fallbacks).flatMap(([name, others]) => {
      const first = this.find(name);
      return first?.outage.active && others.some((other) => this.find(other) === model) ? [first] : [];
    });
    return [model, ...replaced].map((each) => this.fallbackFor(each)).find(Boolean);
  }

  /** The saved model that its provider calls `model`. */
  private savedAs(model: string): LibraryModel | undefined {
    const { aliases } = this.content;
    const models = servedIn(this.content);
    const name = Object.keys(models).find((key) => models[key]?.model === model && !own(aliases, key));
    return name === undefined ? undefined : this.find(name);
  }

  private entryOf(name: string): ModelEntry | undefined {
    const { MUSTER_MODEL, OPENAI_BASE_URL } = this.environment.settings;
    const saved = own(servedIn(this.content), name);
    // At an address of the user's own, a name such as `openai/gpt-oss-120b` is the model's whole name.
    if (name === MUSTER_MODEL && (OPENAI_BASE_URL || !(saved || splitName(name))))
      return { ...saved, provider: 'openai', baseUrl: undefined, apiKey: undefined, model: name };
    if (saved) return saved;
    const named = splitName(name);
    return named && { ...this.savedConnection(named), ...named };
  }

  /** The address and key of the provider's first saved model. Its other models use them, unless variables give their own. */
  private savedConnection({ provider }: Required<Pick<Connection, 'provider'>>): Connection {
    const { environment } = this;
    if (environment.urlOf(provider) || (environment.keysOf(provider)[0] && PRESETS[provider].baseUrl)) return {};
    const entries = Object.values(servedIn(this.content));
    const { baseUrl, apiKey } =
      entries.find((entry) => (entry.provider ?? providerAt(entry.baseUrl)) === provider) ?? {};
    return { baseUrl, apiKey };
  }

  private adopt(content: ModelsFile): ModelsFile {
    const keys = Object.values(content.models)
      .flatMap((entry) => (isAgent(entry) ? credentialsIn(entry.agent.env) : [entry.apiKey]))
      .flatMap((key) => {
        const variable = variableIn(key);
        return (variable ? this.environment.get(variable) : key) || [];
      });
    this.keys = [...new Set([...this.keys, ...keys])];
    this.known = new Map();
    this.agents = new Map();
    this.problem = undefined;
    return content;
  }

  private fileVersion(): string {
    try {
      const { ino, size, mtimeMs } = statSync(this.file, { throwIfNoEntry: false }) ?? {};
      return `${ino} ${size} ${mtimeMs}`;
    } catch (error) {
      return messageOf(error);
    }
  }
}
