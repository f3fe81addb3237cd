import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createSandbox } from '../../server/sandbox/sandbox.ts';
import { createWorkTools } from '../../server/tools/work-tools.ts';
import { Settings } from '../../shared/settings.ts';
import { tempFolder } from '../support/folders.ts';

export const SECRET = 'sk-live-0123456789abcdefs';

const TOOLS = ['read_file', 'write_file', 'edit_file', 'list_files', 'search_files', 'run_command'];

/**
 * The work tools on a new workspace that holds `files`. `dataIn` puts the data folder inside it, and the other options
 * replace fields of the host and of the scope. Calls are judged but never refused: permissions are the team's job.
 */
export function setUp(files = {}, { dataIn = '', host: ownHost = {}, scope: ownScope = {} } = {}) {
  const workspace = tempFolder(files);
  const dataFolder = dataIn ? join(workspace, dataIn) : tempFolder();
  const settings = Settings.parse({});
  const host = {
    dataFolder,
    atHolder: (_, answer) => answer,
    ownFolders: [],
    settings: () => settings,
    secrets: () => [SECRET, 'ollama'],
    ...ownHost,
  };
  const sandbox = createSandbox(host);
  const work = createWorkTools(host, sandbox);
  onTestFinished(async () => void (await Promise.all([work.close?.(), sandbox.close?.()])));
  const scope = {
    conversation: 'one',
    agent: 'Ada_1',
    role: 'worker',
    setup: { prompt: '', tools: TOOLS, delegates: [], allowance: {} },
    project: workspace,
    workspace,
    ownsCheckout: false,
    permissions: 'unrestricted',
    knowsUrl: () => false,
    ...ownScope,
  };
  const tools = work.equip(scope).tools.map(work.guard);
  const toolNamed = (name) => tools.find((tool) => tool.name === name);
  let calls = 0;

  /** What permissions would judge, and a way to run the call afterwards. */
  function judge(name, given, more = {}) {
    const tool = toolNamed(name);
    const args = tool.parameters.parse(given);
    const action = tool.action(args, { ...scope, ...more });
    const run = (context = {}) =>
      tool.run(args, {
        ...scope,
        call: `c${++calls}`,
        epoch: 1,
        signal: new AbortController().signal,
        onOutput() {},
        detach() {},
        async consent() {},
        ...more,
        ...context,
      });
    return { action, run };
  }

  function start(name, args, context = {}) {
    const controller = new AbortController();
    const running = { call: `c${calls + 1}`, live: [], detached: [], stop: () => controller.abort() };
    const run = async () =>
      judge(name, args, context).run({
        signal: controller.signal,
        onOutput: (text) => running.live.push(text),
        detach: (text) => running.detached.push(text),
        ...context,
      });
    return { ...running, result: run() };
  }
  const call = (name, args, context = {}) => start(name, args, context).result;

  /** Follows the notes at the end of each page, as a model would. */
  async function readPages(path) {
    const pages = [];
    for (let window = {}; ; ) {
      const page = await call('read_file', { path, ...window });
      const note = /\[More follows.* offset (\d+)(?: and column (\d+))?\.\]$/.exec(page);
      if (!note) return [...pages, page];
      pages.push(page.slice(0, note.index - (note[2] ? 1 : 0)));
      window = { offset: Number(note[1]), column: Number(note[2] ?? 1) };
    }
  }

  const onDisk = (path) => readFileSync(join(workspace, path), 'utf8');
  return { ...work, tools, host, scope, sandbox, workspace, dataFolder, judge, start, call, readPages, onDisk };
}

/** The message of the error that `result` must end in. */
export const failure = (result) =>
  result.then(
    (text) => Promise.reject(new Error(`Expected an error, but got: ${text}`)),
    (error) => error.message,
  );

/** Those of `ids` that still run. A process that has ended and awaits its parent does not. */
export function alive(ids) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  const rows = table.split('\n').map((row) => row.trim().split(/\s+/));
  return rows.filter(([id, state]) => ids.includes(id) && !state.startsWith('Z')).map(([id]) => id);
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');
