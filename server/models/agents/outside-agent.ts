import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path';
import type { AgentEntry } from '../../../shared/api/models.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { pathFolders } from '../../platform/processes/programs.ts';
import { type Model, ModelError } from '../../team/ports.ts';
import { costOf } from '../library/prices.ts';
import { type Environment, variableIn } from '../library/variables.ts';
import { AGENT_PRESETS, type Preset } from './presets.ts';

/** An agent keeps its own context, so this is only for show. */
const ASSUMED_WINDOW = 200_000;

/** An agent says nothing while one of its commands runs, which may take ten minutes. */
const SILENCE_SECONDS = 900;
const IDLE_SECONDS = 120;

export const inHome = (path: string): string => resolve(homedir(), path.replace(/^~\//, ''));

/** An agent that runs as a program of its own, as the model library knows it. `features/agents` drives it. */
export class OutsideAgent implements Model {
  readonly contextWindow = ASSUMED_WINDOW;
  /** Its entry, on top of the preset with the same name or command. `env` has every variable that it is given, filled in. */
  readonly spec: Preset & { read?: string[] };
  /** In seconds: until it counts as hung, and until its process ends for lack of work. */
  readonly timeouts: { silence: number; idle: number };
  /** Why it cannot be started. */
  readonly problem?: string;

  constructor(
    readonly name: string,
    readonly entry: AgentEntry,
    environment: Environment,
  ) {
    const { command, args, env, hosts = [], read } = entry.agent;
    const preset = Object.hasOwn(AGENT_PRESETS, name)
      ? AGENT_PRESETS[name]
      : Object.values(AGENT_PRESETS).find((each) => each.command === basename(command));
    const inherited = (preset?.variables ?? []).map((variable) => [variable, environment.get(variable)]);
    const given = Object.entries({ ...preset?.env, ...env }).map(([key, value]) => {
      const variable = variableIn(value);
      return [key, variable ? environment.get(variable) : value];
    });
    const [unset] = given.find(([, value]) => value === undefined) ?? [];
    if (unset) this.problem = `Its ${unset} is ${env?.[unset]}, and that variable is not set.`;
    const { MUSTER_SILENCE_TIMEOUT, MUSTER_AGENT_IDLE_TIMEOUT } = environment.settings;
    this.timeouts = {
      silence: MUSTER_SILENCE_TIMEOUT ?? SILENCE_SECONDS,
      idle: MUSTER_AGENT_IDLE_TIMEOUT ?? IDLE_SECONDS,
    };
    this.spec = {
      title: name,
      ...preset,
      command,
      args: args ?? preset?.args,
      env: Object.fromEntries([...inherited, ...given].filter(([, value]) => value !== undefined)),
      hosts: [...(preset?.hosts ?? []), ...hosts],
      read,
    };
  }

  /** The file of its command. It is looked up each time, since it can be installed while Muster runs. */
  get program(): string | undefined {
    const { command, env } = this.spec;
    const folders = env?.PATH?.split(delimiter).filter(isAbsolute) ?? pathFolders();
    const candidates = command.includes('/') ? [inHome(command)] : folders.map((folder) => join(folder, command));
    return candidates.find((file) => unlessFails(() => statSync(file, { throwIfNoEntry: false })?.isFile()));
  }

  get isInstalled(): boolean {
    return this.program !== undefined;
  }

  /** The command that installs it. */
  get install(): string | undefined {
    return this.spec.package && `npm install -g ${this.spec.package}`;
  }

  /** What stands in the way of starting it now, with the remedy. */
  get obstacle(): string | undefined {
    return this.isInstalled ? this.problem : this.notInstalled;
  }

  get notInstalled(): string {
    const { title, command } = this.spec;
    return `${title} is not installed: ${command} was not found.${this.install ? ` Install it with \`${this.install}\`.` : ''}`;
  }

  price: Model['price'] = (usage) => costOf(undefined, { model: this.name, prices: this.entry.prices }, usage);

  /** Only a single request, such as a judge's, comes here. */
  stream: Model['stream'] = async () => {
    const message = `${this.name} is an outside agent, which can be a member but not a judge. Give the judge's role a model.`;
    throw new ModelError('fatal', message, { refused: true });
  };
}
