// `muster check`: faults in the files that Muster reads, and what this machine lacks.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SetUpItem } from '../../shared/api/library/set-up.ts';
import type { TestStep } from '../../shared/api/models.ts';
import { describeObstacle } from '../../shared/api/sandbox.ts';
import { SET_UP_NOUNS } from '../../shared/protocol/names.ts';
import { describeUsage } from '../../shared/state/usage.ts';
import { describeMissing } from '../../shared/util/missing-package.ts';
import { printable } from '../../shared/util/printable.ts';
import { messageOf } from '../../shared/util/text.ts';
import type { Host } from '../app/feature.ts';
import { type App, createApp } from '../app/host.ts';
import type { Options } from '../app/options.ts';
import { setUpOf } from '../app/set-up.ts';
import { createMcp } from '../features/mcp/mcp.ts';
import { createRegistry } from '../features/mcp/registry.ts';
import { unknownToRoles } from '../features/mcp/set-up.ts';
import { findChromium } from '../features/web/browser/chromium.ts';
import { definitionKinds, openLibrary } from '../library/library.ts';
import { LOSSES } from '../library/set-up/report.ts';
import { AGENT_PRESETS } from '../models/agents/presets.ts';
import { DataFolder } from '../platform/data/data-folder.ts';
import { missingPackages } from '../platform/lazy-package.ts';
import { pathFolders } from '../platform/processes/programs.ts';
import { explain } from '../platform/system-errors.ts';
import { runGit } from '../workspace/git/git.ts';
import { createSandbox } from '../workspace/sandbox/sandbox.ts';
import { waitingNotice } from './approve.ts';

/** Only a fault fails the check. What is missing limits Muster, and does not stop it. */
type Finding = [level: 'ok' | 'notice' | 'missing' | 'fault', text: string];

/** `live` is the model to test, or true for the default. */
type CheckOptions = Options & { live?: string | true };

const MAX_NAMED = 12;
const LEVELS = { ok: 'ok', warning: 'notice', failed: 'fault' } as const;

function report([level, text]: Finding): void {
  console.log(printable(`${level.padEnd(8)}${text.replaceAll('\n', `\n${' '.repeat(8)}`)}`));
  if (level === 'fault') process.exitCode = 1;
}

function* checkDefinitions(host: Host, workspace: string): Generator<Finding> {
  for (const { kind, list } of definitionKinds(host)) {
    const { items } = list(workspace);
    yield ['ok', `${items.length} ${kind}${items.length === 1 ? '' : 's'}`];
  }
  const { catalog, skills } = host.use(openLibrary);
  const known = new Set(skills.list(workspace).items.map(({ name }) => name.toLowerCase()));
  for (const { file, notices } of catalog.list(workspace).roles)
    for (const { code, message } of notices) if (!LOSSES.includes(code)) yield ['notice', `${file}: ${message}`];
  for (const role of catalog.roles(workspace))
    for (const skill of role.skills ?? [])
      if (!known.has(skill.toLowerCase())) yield ['missing', `The skill ${skill}, which the role ${role.id} names`];
}

/** Many of one kind that are in effect take one line, since a settings file may hold a hundred rules. */
async function* checkSetUp(app: App, folder: string): AsyncGenerator<Finding> {
  const { workspace, items } = await setUpOf(app, app.host.workspaceAt(folder));
  // The servers have a check of their own, which also looks for their programs.
  const others = items.filter(({ kind, state }) => kind !== 'mcp' || state === 'unsupported');
  const having = (wanted: SetUpItem['state']) => others.filter(({ state }) => state === wanted);
  for (const [kind, title] of Object.entries(SET_UP_NOUNS)) {
    const namesOf = (state: SetUpItem['state']) =>
      having(state).flatMap((item) => (item.kind === kind ? item.name : []));
    const [inEffect, waiting] = [namesOf('in-effect'), namesOf('needs-trust')];
    const more = inEffect.length > MAX_NAMED ? ` and ${inEffect.length - MAX_NAMED} more` : '';
    if (inEffect.length > 0) yield ['ok', `In effect, ${title}: ${inEffect.slice(0, MAX_NAMED).join(', ')}${more}`];
    if (waiting.length > 0) yield ['notice', `Waiting for trust, ${title}: ${waiting.join(', ')}`];
  }
  if (items.some(({ state }) => state === 'needs-trust'))
    yield [
      'notice',
      `To trust the workspace, press Review on Muster’s start page, or add "${workspace}" to the list "trusted" in ${join(app.host.dataFolder, 'settings.json')}`,
    ];
  const describe = ({ file, name, cause }: SetUpItem): string =>
    [file, !file.endsWith(name.replace(/^[.~/]+/, '')) && name, cause].filter(Boolean).join(': ');
  for (const item of having('unsupported')) yield ['notice', `Not supported: ${describe(item)}`];
  for (const item of having('broken')) yield ['fault', describe(item)];
}

/** No server is started. */
function* checkMcp(host: Host, workspace: string): Generator<Finding> {
  const view = createRegistry(host).viewOf(workspace);
  const { servers, refused } = view;
  yield ['ok', `${servers.length} MCP server${servers.length === 1 ? '' : 's'}`];
  for (const { file, name, reason } of refused) yield ['fault', [file, name, reason].filter(Boolean).join(': ')];
  for (const { name, file } of unknownToRoles(host, view))
    yield ['missing', `The MCP server ${name}, which ${file} names`];
  const isAbsent = (program: string): boolean =>
    /^[\w.-]+$/.test(program) && !pathFolders().some((folder) => existsSync(join(folder, program)));
  for (const { name, entry, inactive, error, connection } of servers) {
    if (error) yield ['missing', `The MCP server ${name}: ${error}`];
    if (inactive === 'needs-trust') yield ['notice', `The MCP server ${name} stays off until you trust the workspace`];
    if (connection && entry.command && isAbsent(entry.command))
      yield ['missing', `The program ${entry.command}, which the MCP server ${name} runs`];
  }
}

/** None is started. A preset that is not installed is worth a word only if it is the default. */
function* checkAgents({ models }: Host): Generator<Finding> {
  for (const { name, spec, isInstalled, obstacle } of models.agents()) {
    if (!obstacle) yield ['ok', `The agent ${name} (${spec.command})`];
    else if (isInstalled || !Object.hasOwn(AGENT_PRESETS, name) || name === models.describe()?.model)
      yield ['missing', `The agent ${name} cannot be started. ${obstacle}`];
  }
}

async function* checkMachine(host: Host): AsyncGenerator<Finding> {
  const { models } = host;
  const model = models.describe();
  const problem = models.defaultProblem();
  if (!model) yield ['missing', 'A model. Connect one on Muster’s page, or set MUSTER_MODEL and OPENAI_API_KEY.'];
  else if (!models.agentNamed(model.model))
    yield problem
      ? ['missing', `The model ${model.model} cannot be called. ${problem}`]
      : ['ok', `The model ${model.model}`];
  yield* checkAgents(host);
  const status = await host.use(createSandbox).status();
  yield status.available
    ? ['ok', `The sandbox (${status.kind})`]
    : ['missing', `A sandbox, so every command asks first: ${describeObstacle(status)}`];
  yield await runGit(['--version']).then(
    (): Finding => ['ok', 'git'],
    (error): Finding => ['missing', `A working git, which rewinding and isolated members need: ${messageOf(error)}`],
  );
  try {
    yield ['ok', `The browser ${findChromium()}`];
  } catch {
    yield ['missing', 'A browser. Install Chromium or Chrome, or set MUSTER_BROWSER.'];
  }
}

async function* checkLive(host: Host, name?: string): AsyncGenerator<Finding> {
  // A step can take minutes, so each is reported as it ends.
  const onStep = (step: TestStep): void => report([LEVELS[step.status], `${step.name}: ${step.message}`]);
  const test = await host.models.test(name, { onStep }).finally(() => host.use(createMcp).close?.());
  if (!test) yield ['fault', name ? `The library has no model named "${name}".` : 'There is no model to test.'];
  if (test?.quirks) yield ['notice', `Give its entry in models.json "quirks": ${JSON.stringify(test.quirks)}`];
  if (test?.usage.input) yield ['ok', `The test used ${describeUsage(test.usage)}`];
}

async function* checkAll(options: CheckOptions): AsyncGenerator<Finding> {
  for (const name of missingPackages()) yield ['fault', describeMissing(name)];
  let app: App;
  try {
    app = await createApp(new DataFolder(options.data), options);
  } catch (error) {
    yield ['fault', explain(error)];
    yield ['notice', 'The other checks depend on this. Mend it and check again.'];
    return;
  }
  const { host } = app;
  yield ['ok', 'Settings and the model library'];
  yield* checkDefinitions(host, options.workspace);
  yield* checkSetUp(app, options.workspace);
  yield* checkMcp(host, options.workspace);
  const waiting = waitingNotice(host);
  if (waiting) yield ['notice', waiting];
  yield* checkMachine(host);
  if (options.live !== undefined) yield* checkLive(host, options.live === true ? undefined : options.live);
}

export async function check(options: CheckOptions): Promise<void> {
  for await (const finding of checkAll(options)) report(finding);
}
