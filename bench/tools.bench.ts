import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { expect, test, vi } from 'vitest';
import { call, times } from '../test/support/model.ts';
import { quantile, report, startMeasured, time } from './support/measure.ts';

// Removing the large workspace takes a while.
vi.setConfig({ hookTimeout: 120_000 });

const ROUNDS = 11;
const pathOf = (index) => `src/${index % 50}/${index % 1000}/file${index}.ts`;
const contentOf = (index) => `export const name${index} = 0;\n${'// A line of a source file.\n'.repeat(70)}`;

/** Each call, and for a search the ripgrep command that does the same job. */
const CASES = [
  { tool: 'read_file', args: (round) => ({ path: pathOf(round) }) },
  { tool: 'edit_file', args: (round) => ({ path: pathOf(round), old_text: '= 0', new_text: '= 1' }) },
  { tool: 'write_file', args: (round) => ({ path: `new${round}.ts`, content: contentOf(round) }) },
  { tool: 'list_files', args: () => ({ pattern: 'file77*.ts' }), alone: ['--files', '--glob=file77*.ts'] },
  { tool: 'search_files', args: () => ({ pattern: 'name77 ' }), alone: ['--line-number', 'name77 '] },
  { tool: 'search_files', what: 'every file matches', args: () => ({ pattern: 'export' }), alone: ['-n', 'export'] },
  { tool: 'run_command', args: () => ({ command: 'true' }) },
];

test.each([100, 50_000])('the tools on %i files', async (count) => {
  const files = Object.fromEntries(times(count, (index) => [pathOf(index), contentOf(index)]));
  let next;
  const leader = ({ body }) => (body.messages.at(-1).role === 'tool' ? 'Done.' : next);
  const muster = await startMeasured({ script: { leader }, files });
  const ripgrep = (args) => promisify(execFile)(rgPath, [...args, '.'], { cwd: muster.workspace, maxBuffer: 1e8 });

  /** By the server's own clock. A conversation for each call keeps long results from slowing later ones. */
  async function timeCall(tool, args) {
    next = call(tool, args);
    const team = await muster.create({ permissions: 'workspace' });
    await team.send('Go');
    // Where no sandbox works, a command asks first.
    const { approval } = await team.until(() => team.all('approval.requested')[0] ?? team.all('tool.finished')[0]);
    if (approval) await team.decide({ approval, allow: true });
    await team.reaches('idle');
    team.connection.close();
    const [started, finished] = team.frames.filter(({ event }) => /^tool\.(started|finished)$/.test(event?.type));
    expect(finished.event).toMatchObject({ outcome: 'ok' });
    return finished.at - started.at;
  }

  const rows = [];
  for (const { tool, what, args, alone } of CASES) {
    const [own, bare] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      own.push(await timeCall(tool, args(round)));
      if (alone) bare.push(await time(() => ripgrep(alone)));
    }
    const [ms, aloneMs] = [quantile(own, 0.5), quantile(bare, 0.5)];
    rows.push({
      tool: what ? `${tool}, ${what}` : tool,
      'median ms': ms,
      'ripgrep alone ms': aloneMs ?? '',
      ratio: aloneMs ? ms / aloneMs : '',
    });
  }
  report(`Each tool on ${count} files of 2 KB, from its start to its result, in whole milliseconds`, rows);
});
