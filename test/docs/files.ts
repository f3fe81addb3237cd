// Examples of files are put in a data folder, for `muster check` to read with the real loaders.
import { parse as parseJsonc } from 'jsonc-parser';
import { expect } from 'vitest';
import { teamToolsOf } from '../../server/team/calls/team-tools.ts';
import { Settings } from '../../shared/api/settings.ts';
import { Command } from '../../shared/protocol/commands.ts';
import { writeFiles } from '../support/folders.ts';
import { prepare } from '../support/muster.ts';
import { checkArguments } from './shell.ts';

async function load(path, text) {
  const { data, launch } = await prepare();
  writeFiles(data, { [path]: text });
  const { code, stdout, stderr } = await launch(['check']).ended;
  expect(stdout).not.toMatch(/^(fault|notice)/m);
  expect(code, stderr).toBe(0);
}

export function checkMarkdown({ page, text }) {
  if (page === 'docs/commands.md') return load('commands/example.md', text);
  const name = /^name: (.*)/m.exec(text)?.[1];
  if (/^nodes:/m.test(text)) return load(`workflows/${name}/WORKFLOW.md`, text);
  return load(page === 'docs/skills.md' ? `skills/${name}/SKILL.md` : 'roles/example.md', text);
}

/** Fields of a role's header. */
export const checkYaml = ({ text }) =>
  load('roles/example.md', `---\ndescription: An example.\n${text}---\nYou work.\n`);

/** Its keys say what it is. */
export async function checkJson({ language, text }) {
  const value = language === 'jsonc' ? parseJsonc(text) : JSON.parse(text);
  const has = (...keys) => keys.some((key) => key in value);
  if (has('mcpServers')) {
    for (const { command, args } of Object.values(value.mcpServers))
      if (command === 'muster') await checkArguments(args);
    return load('mcp.json', text);
  }
  if (typeof value.permissions === 'object') {
    const { environment, launch } = await prepare();
    writeFiles(environment.HOME, { '.claude/settings.json': text });
    return expect((await launch(['check']).ended).stdout).not.toMatch(/^(fault|notice)/m);
  }
  if (has('agent_servers')) return checkArguments(value.agent_servers.Muster.args);
  if (has('models', 'aliases', 'default')) return load('models.json', text);
  if (has('type')) return Command.parse(value);
  if (has('to', 'task')) {
    const tool = teamToolsOf({}, true).find(({ name }) => name === (has('text') ? 'tell' : 'assign'));
    return tool.parameters.strict().parse(value);
  }
  if (has('model')) return load('models.json', JSON.stringify({ models: { example: value } }));
  if (has(...Object.keys(Settings.shape))) return load('settings.json', text);
  throw new Error('No check knows this JSON. Add one in files.ts, or list the block in examples.test.ts.');
}
