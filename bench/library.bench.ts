import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { tempFolder } from '../test/support/folders.ts';
import { times } from '../test/support/model.ts';
import { quantile, report, runTurn, startMeasured } from './support/measure.ts';

vi.setConfig({ hookTimeout: 120_000 });

const COUNT = 2000;
const STARTS = 5;
const TURNS = 100;
const TOOLS = [
  'Read, Grep, Glob',
  'Read, Write, Edit, Bash',
  '[codebase, edit/editFiles, fetch]',
  'Read, Bash(git log:*)',
];
const description = (index) => `Handles subject ${index}. ${'Use it when the work calls for a specialist. '.repeat(5)}`;
const body = 'Study the request, do the work with care, and report what you found.\n'.repeat(80);

const FILES = Object.fromEntries(
  times(COUNT, (index) => [
    [
      `roles/group-${index % 20}/role-${index}.md`,
      `---\nname: Role ${index}\ndescription: ${description(index)}\ntools: ${TOOLS[index % 4]}\nmodel: inherit\n---\n${body}`,
    ],
    [`skills/skill-${index}/SKILL.md`, `---\nname: skill-${index}\ndescription: ${description(index)}\n---\n${body}`],
  ]).flat(),
);

/** The least that any loader must do, in a process as fresh as the server's. */
const BASELINE = `
  import { readdirSync, readFileSync } from 'node:fs';
  import { parse } from 'yaml';
  const [folder] = process.argv.slice(1);
  const began = process.cpuUsage();
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.md'));
  const texts = files.map((name) => readFileSync(folder + '/' + name, 'utf8'));
  const headers = texts.map((text) => parse(text.slice(4, text.indexOf('\\n---'))));
  const { user, system } = process.cpuUsage(began);
  console.log(JSON.stringify({ count: headers.length, cpuMs: (user + system) / 1000 }));`;

async function measure(args) {
  let promptLength;
  const leader = ({ raw }) => {
    promptLength ??= raw.length;
    return 'Done.';
  };
  const muster = await startMeasured({ script: { leader }, args });
  const [starts, firsts] = [[], []];
  let turn;
  for (let round = 0; round < STARTS; round++) {
    await muster.restart();
    starts.push((await muster.probe()).cpuBefore);
    const connection = muster.connect();
    const first = await muster.measure(async () => {
      const { conversation } = await connection.request('create', {});
      turn = () => runTurn(connection, conversation, 'Go');
      await turn();
    });
    firsts.push(first.cpuMs);
    if (round < STARTS - 1) connection.close();
  }
  const { cpuMs } = await muster.measure(async () => {
    for (let count = 0; count < TURNS; count++) await turn();
  });
  return {
    'start, CPU ms': quantile(starts, 0.5),
    'first turn, CPU ms': quantile(firsts, 0.5),
    'later turn, CPU ms': cpuMs / TURNS,
    'first request, tokens': Math.round(promptLength / 4),
  };
}

test(`${COUNT} roles and ${COUNT} skills`, async () => {
  const folder = tempFolder(FILES);
  const without = await measure([]);
  const large = await measure(['--roles', join(folder, 'roles'), '--skills', join(folder, 'skills')]);
  const runs = times(STARTS, () =>
    JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', BASELINE, folder])),
  );
  expect(runs[0].count).toBe(2 * COUNT);

  report('A server with and without the library, at four characters a token', [
    { library: 'presets', ...without },
    { library: `${COUNT} roles and ${COUNT} skills`, ...large },
  ]);
  const loadMs = large['first turn, CPU ms'] - without['first turn, CPU ms'];
  const baselineMs = quantile(
    runs.map(({ cpuMs }) => cpuMs),
    0.5,
  );
  report('Loading the library', [
    { 'CPU ms': loadMs, 'reading and parsing alone': baselineMs, ratio: loadMs / baselineMs },
  ]);
});
