import { execFileSync } from 'node:child_process';
import { test, vi } from 'vitest';
import { tempFolder, writeFiles } from '../test/support/folders.ts';
import { times } from '../test/support/model.ts';
import { roleFile } from '../test/support/muster.ts';
import { converse, fetchText, startCaller } from './support/drive.ts';
import { time } from './support/measure.ts';
import { commandCost, tenfold } from './support/tenfold.ts';

vi.setConfig({ hookTimeout: 120_000 });

const TOOLS = [
  'Read, Grep, Glob',
  'Read, Write, Edit, Bash',
  '[codebase, edit/editFiles, fetch]',
  'Read, Bash(git log:*)',
];
const description = (index) => `Handles subject ${index}. ${'Use it when the work calls for a specialist. '.repeat(5)}`;
const body = 'Study the request, do the work with care, and report what you found.\n'.repeat(80);

const filesOf = (count) =>
  Object.fromEntries(
    times(count, (index) => [
      [
        `roles/group-${index % 20}/role-${index}.md`,
        `---\nname: Role ${index}\ndescription: ${description(index)}\ntools: ${TOOLS[index % 4]}\nmodel: inherit\ndelegates: [role-${count - 1 - index}]\n---\n${body}`,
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
  for (const text of texts) parse(text.slice(4, text.indexOf('\\n---')));
  const { user, system } = process.cpuUsage(began);
  console.log((user + system) / 1000);`;

test('a library, and the studio on it', () =>
  tenfold('roles, and as many skills', 200, async (count, note) => {
    const files = filesOf(count);
    const alone = execFileSync(process.execPath, ['--input-type=module', '-e', BASELINE, tempFolder(files)]);
    note('read and parse the files', 'Node alone', { cpuMs: Number(alone) });
    const muster = await startCaller();
    await muster.kill('SIGTERM');
    writeFiles(muster.data, files);
    note('start to ready', 'terminal', { wallMs: await time(() => muster.start()), cpuMs: await muster.cpuMs() });

    let team;
    const firstTurn = async () => {
      team = await converse(muster);
      await team.say('Go');
    };
    note('the first turn', 'WebSocket', await muster.cost(firstTurn));
    note('a later turn', 'WebSocket', await muster.cost(() => team.say('Go'), 21));
    for (const [tool, args] of [
      ['find_roles', { query: 'subject 17' }],
      ['find_skills', { query: 'subject 17' }],
      ['activate_skill', { name: 'skill-17' }],
      ['propose', (index) => ({ kind: 'role', content: roleFile(`Proposed${index}`) })],
    ])
      note(`a turn with ${tool}`, 'WebSocket', await muster.callCost(tool, args, { team }));

    /** Three requests, each given as `[method, path, body]`. Returns their answers. */
    async function http(action, requestOf) {
      const answers = [];
      async function request(index) {
        const [method, path, body] = requestOf(index);
        answers.push(JSON.parse(await fetchText(muster, path, { method, body: body && JSON.stringify(body) })));
      }
      note(action, 'HTTP', await muster.cost(request, 3));
      return answers;
    }
    await http('list roles', () => ['GET', '/roles']);
    await http('list skills', () => ['GET', '/skills']);
    for (const kind of ['role', 'skill']) {
      const studio = `/studio/${kind}`;
      const textOf = (index) => `---\nname: new-${index}\ndescription: ${description(index)}\n---\n${body}`;
      await http(`studio: list ${kind}s`, () => ['GET', studio]);
      await http(`studio: check a ${kind}`, (index) => ['POST', `${studio}/check`, { text: textOf(index) }]);
      const made = await http(`studio: create a ${kind}`, (index) => ['POST', studio, { text: textOf(index) }]);
      const at = (index) => `${studio}/file?file=${encodeURIComponent(made[index].file)}`;
      await http(`studio: read a ${kind}`, (index) => ['GET', at(index)]);
      const change = ({ text, version }) => ({ text: `${text}More.\n`, version });
      await http(`studio: save a ${kind}`, (index) => ['PUT', at(index), change(made[index])]);
      const copy = (index) => ({ file: made[index].file, name: `copy-${index}` });
      await http(`studio: duplicate a ${kind}`, (index) => ['POST', `${studio}/duplicate`, copy(index)]);
      await http(`studio: delete a ${kind}`, (index) => ['DELETE', at(index)]);
    }
    await muster.kill('SIGTERM');
    for (const [action, args] of [
      ['list roles', ['roles', 'list']],
      ['list skills', ['skills', 'list']],
      ['create a role', ['roles', 'create', 'Typed', '--description', 'Works.']],
      ['the first turn', ['run', 'Go']],
    ])
      note(action, 'terminal', await commandCost(muster, args));
  }));
