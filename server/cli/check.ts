// `muster check`: faults in the files that Muster reads, and what this machine lacks.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { emptyState } from '../../shared/state/apply-event.ts';
import { printable } from '../../shared/util/printable.ts';
import { messageOf } from '../../shared/util/text.ts';
import type { Options } from '../app/claim.ts';
import { openTools } from '../app/wiring.ts';
import { createRegistry } from '../features/mcp/registry.ts';
import { findChromium } from '../features/web/browser/chromium.ts';
import { DataFolder } from '../platform/data/data-folder.ts';
import { findProgram, pathFolders } from '../platform/processes/programs.ts';

type Parts = ReturnType<typeof openTools>;
/** Only a fault fails the check. What is missing limits Muster, and does not stop it. */
type Finding = [level: 'ok' | 'notice' | 'missing' | 'fault', text: string];

function* checkShelves({ shelves, catalog }: Parts, workspace: string): Generator<Finding> {
  for (const shelf of shelves) {
    const { items, refused } = shelf.list(workspace);
    yield ['ok', `${items.length} ${shelf.kind}${items.length === 1 ? '' : 's'}`];
    for (const { file, reason } of refused) yield ['fault', `${file}: ${reason}`];
  }
  const skills = shelves.find(({ kind }) => kind === 'skill')?.list(workspace).items ?? [];
  const known = new Set(skills.map(({ name }) => name.toLowerCase()));
  for (const { file, notices } of catalog.list(workspace).roles)
    for (const { message } of notices) yield ['notice', `${file}: ${message}`];
  for (const { id, skills = [] } of catalog.roles(workspace))
    for (const skill of skills)
      if (!known.has(skill.toLowerCase())) yield ['missing', `The skill ${skill}, which the role ${id} names`];
}

/** No server is started. */
function* checkMcp({ host }: Parts, workspace: string): Generator<Finding> {
  const { servers, refused } = createRegistry(host).viewOf(workspace);
  yield ['ok', `${servers.length} MCP server${servers.length === 1 ? '' : 's'}`];
  for (const { file, name, reason } of refused) yield ['fault', [file, name, reason].filter(Boolean).join(': ')];
  const isAbsent = (program: string): boolean =>
    /^[\w.-]+$/.test(program) && !pathFolders().some((folder) => existsSync(join(folder, program)));
  for (const { name, entry, held, error, link } of servers) {
    if (error) yield ['missing', `The MCP server ${name}: ${error}`];
    if (held === 'needs-trust') yield ['notice', `The MCP server ${name} stays off until you trust the workspace`];
    if (link && entry.command && isAbsent(entry.command))
      yield ['missing', `The program ${entry.command}, which the MCP server ${name} runs`];
  }
}

function* checkMachine({ models, sandbox }: Parts): Generator<Finding> {
  const model = models.describe();
  const problem = models.defaultProblem();
  if (!model) yield ['missing', 'A model. Connect one on Muster’s page, or set MUSTER_MODEL and OPENAI_API_KEY.'];
  else if (problem) yield ['missing', `The model ${model.model} cannot be called. ${problem}`];
  else yield ['ok', `The model ${model.model}`];
  const status = sandbox.status();
  yield status.available
    ? ['ok', `The sandbox (${status.kind})`]
    : ['missing', `A sandbox, so every command asks first: ${status.reason}`];
  yield findProgram('git') ? ['ok', 'git'] : ['missing', 'git, which rewinding and isolated members need'];
  try {
    yield ['ok', `The browser ${findChromium()}`];
  } catch {
    yield ['missing', 'A browser. Install Chromium or Chrome, or set MUSTER_BROWSER.'];
  }
}

function* checkAll(options: Options): Generator<Finding> {
  let parts: Parts;
  try {
    parts = openTools(new DataFolder(options.data), options, emptyState());
  } catch (error) {
    yield ['fault', messageOf(error)];
    yield ['notice', 'The other checks depend on this. Mend it and check again.'];
    return;
  }
  yield ['ok', 'Settings and the model library'];
  yield* checkShelves(parts, options.workspace);
  yield* checkMcp(parts, options.workspace);
  yield* checkMachine(parts);
}

export function check(options: Options): void {
  for (const [level, text] of checkAll(options)) {
    console.log(printable(`${level.padEnd(8)}${text}`));
    if (level === 'fault') process.exitCode = 1;
  }
}
