// Makes a message of a skill or a command: its arguments, the output of each !`command`, and each `@file`.
import { resolve } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import type { FillContext } from '../../team/slash-command.ts';
import { expandHome, isInside, tryStat } from '../../workspace/files/paths.ts';
import { bindArguments } from './arguments.ts';
import type { LoadedSkill } from './collection.ts';
import { bodyOf, introductionOf, locate, show } from './contents.ts';

const MAX_COMMANDS = 50;
const MAX_FILES = 20;

/** A fenced block that opens with ```! or an inline !`command`. Splitting at it leaves the scripts at the odd places. */
const SCRIPT = /(^[ \t]*```![ \t]*\n[\s\S]*?\n[ \t]*```|(?<!\S)!`[^`]+`)/m;
const scriptIn = (written: string): string => written.replace(/^\s*```!|```$|^!`|`$/g, '').trim();

export const scriptsOf = (body: string): string[] =>
  body
    .split(SCRIPT)
    .filter((_, index) => index % 2 === 1)
    .map(scriptIn);

/** The paths after an `@`, less the punctuation of their sentences. */
const mentionsIn = (text: string): string[] =>
  [...text.matchAll(/(?<![^\s(])@([^\s`]{1,1000})/g)].map(([, path = '']) => path.replace(/[.,;:!?)]{1,3}$/, ''));

/** A command that fails has still said something, so only a refusal stops the message. */
async function outputOf(command: string, { call }: FillContext): Promise<string> {
  const { output } = await call('run_command', { command });
  return output.replace(/\[Exit code 0\.\]$/, '').trimEnd();
}

async function contentOf(path: string, skill: LoadedSkill, dataFolder: string, context: FillContext): Promise<string> {
  try {
    if (skill.plugin && isInside(skill.plugin.folder, path)) return show(skill, locate(skill, path, dataFolder), path);
    return (await context.call('read_file', { path })).output;
  } catch (error) {
    return `[It was not read. ${messageOf(error)}]`;
  }
}

/** The text is cut into parts before anything is put in, so neither an argument nor an output can add a command. */
export async function fill(
  skill: LoadedSkill,
  args: string,
  dataFolder: string,
  context: FillContext,
): Promise<string> {
  const { scope } = context;
  const parts = bodyOf(skill, scope).split(SCRIPT);
  if (parts.length > 2 * MAX_COMMANDS + 1) throw new Error(`${skill.file} holds over ${MAX_COMMANDS} commands.`);
  const bound = bindArguments(skill, args);
  const mentioned = mentionsIn(args);
  let text = '';
  for (const [index, part] of parts.entries()) {
    const isScript = index % 2 === 1;
    const filled = isScript ? await outputOf(bound.inShell(scriptIn(part)), context) : bound.inText(part);
    if (!isScript) mentioned.push(...mentionsIn(filled));
    text += filled;
  }

  const sections = [introductionOf(skill), text, bound.areLeftOver() && `ARGUMENTS: ${args}`];
  // What names no file, such as `@types/node`, is only a word.
  const files = [...new Set(mentioned)]
    .map(expandHome)
    .filter((path) => tryStat(resolve(scope.workspace, path))?.isFile());
  for (const path of files.slice(0, MAX_FILES))
    sections.push(`The file ${path}:\n${await contentOf(path, skill, dataFolder, context)}`);
  return sections.filter(Boolean).join('\n\n');
}
