import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createWorkTools } from '../../server/tools/work-tools.ts';
import { tempFolder } from '../support/folders.ts';

export const SECRET = 'sk-live-0123456789abcdefs';

/** The work tools on a new workspace that holds `files`. `dataIn` puts the data folder inside it. */
export function setUp(files = {}, { dataIn = '' } = {}) {
  const workspace = tempFolder(files);
  const dataFolder = dataIn ? join(workspace, dataIn) : tempFolder();
  const work = createWorkTools({ dataFolder, secrets: () => [SECRET, 'ollama'] });
  let calls = 0;

  function start(name, args, context = {}) {
    const tool = work.tools.find((tool) => tool.name === name);
    const controller = new AbortController();
    const running = { call: `c${++calls}`, live: [], detached: [], stop: () => controller.abort() };
    const result = tool.run(tool.parameters.parse(args), {
      conversation: 'one',
      workspace,
      agent: 'Ada_1',
      call: running.call,
      signal: controller.signal,
      onOutput: (text) => running.live.push(text),
      detach: (text) => running.detached.push(text),
      ...context,
    });
    return { ...running, result };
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
  return { ...work, workspace, dataFolder, start, call, readPages, onDisk };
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
