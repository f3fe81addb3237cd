// Every line of a shell example is parsed by the real command, and those that need nothing from outside are run.
import { readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { forEachChild, parse } from 'unbash';
import { expect } from 'vitest';
import manifest from '../../package.json';
import { program } from './muster-command.ts';
import { ROOT } from './pages.ts';
import { runShell } from './run-shell.ts';

const optionsOf = ({ options, commands }) => [...options, ...commands.flatMap(optionsOf)];
const FOLDER_FLAGS = optionsOf(program)
  .filter(({ flags }) => flags.endsWith('<dir>'))
  .map(({ long }) => long);
const source = readdirSync(join(ROOT, 'server'), { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => readFileSync(join(ROOT, 'server', file), 'utf8'))
  .concat(readFileSync(join(ROOT, 'compose.yaml'), 'utf8'), readFileSync(join(ROOT, 'vitest.config.ts'), 'utf8'))
  .join('\n');

export async function checkArguments(args) {
  const words = args.map((word, index) => (FOLDER_FLAGS.includes(args[index - 1]) ? tmpdir() : word));
  await program.parseAsync(words, { from: 'user' }).catch((error) => {
    // With no terminal, a session that parses gives the help in its place.
    if (error.exitCode !== 0 && error.code !== 'commander.help')
      throw new Error(`muster ${args.join(' ')}: ${error.message}`);
  });
}

function commandsIn(node, found = []) {
  if (node.type === 'Command' && node.name) found.push([node.name, ...node.args].map((word) => word.value));
  forEachChild(node, (child) => void commandsIn(child, found));
  return found;
}

async function checkCommand(words) {
  const [name, verb, ...rest] = words;
  const line = words.join(' ');
  expect(line, 'Muster is on no registry').not.toMatch(/^(npx|npm (i|install|add|exec))\b.* muster-team(@\S*)?( |$)/);
  for (const [tarball] of line.matchAll(/muster-team-[\d.]+tgz/g))
    expect(tarball).toBe(`muster-team-${manifest.version}.tgz`);
  if (name === 'muster') await checkArguments(words.slice(1));
  if ((name === 'npx' && verb === 'muster') || (name === 'node' && verb?.endsWith('muster.js')))
    await checkArguments(rest);
  if (name === 'npm' && verb === 'start') await checkArguments(['serve', ...rest.slice(1)]);
  if (name === 'npm' && verb === 'run') expect(Object.keys(manifest.scripts)).toContain(rest[0]);
}

/** It must be valid shell, and all that it says of Muster's command, scripts and variables must hold. */
export async function checkShell({ text }, context) {
  const script = parse(text);
  expect(script.errors ?? []).toEqual([]);
  for (const words of commandsIn(script)) await checkCommand(words);
  const variables = text.match(/\bMUSTER_\w+(?==)/g) ?? [];
  expect(variables.filter((name) => !new RegExp(`\\b${name}\\b`).test(source))).toEqual([]);
  await runShell(text, context);
}
