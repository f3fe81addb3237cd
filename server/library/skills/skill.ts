// One SKILL.md, as the Agent Skills standard describes it, or one command file.
import { basename, dirname, relative, sep } from 'node:path';
import { fold, MAX_NAME_LENGTH, slugOf } from '../loader/fields.ts';
import { readDocument } from '../loader/header.ts';
import type { Plugin } from '../plugins/installed.ts';

export interface Skill {
  name: string;
  description: string;
  body: string;
  file: string;
  isCommand: boolean;
  plugin?: Plugin;
  /** Its author wants it used only when it is asked for by name. */
  unlisted: boolean;
  /** Whether a person can start it with `/NAME`. */
  forPeople: boolean;
  /** What to type after its name. */
  hint?: string;
  /** The names by which its text refers to the first arguments. */
  argumentNames: string[];
  /** These two count when a person starts it. */
  allowedTools: string[];
  model?: string;
  /** What its header asks for in vain. */
  unsupported: string[];
  notices: string[];
}

const ON_THE_RECIPIENT = 'it runs on the agent that receives it';
const UNSUPPORTED = {
  'disallowed-tools': 'takes nothing away: the role decides on tools',
  agent: `is not used: ${ON_THE_RECIPIENT}`,
  context: `is not used: ${ON_THE_RECIPIENT}`,
  subtask: `is not used: ${ON_THE_RECIPIENT}`,
  subagent: `is not used: ${ON_THE_RECIPIENT}`,
  hooks: 'are not run: put them in the settings or in a role',
};

/** Claude Code's own example, `argument-hint: [file] [format]`, is not valid YAML. */
const quoteHint = (text: string): string =>
  text.replace(/^(argument-hint:[ \t]*)([^\s"'|>].*)$/m, (line, key, hint, at) =>
    at < text.indexOf('\n---', 3) ? key + JSON.stringify(hint) : line,
  );

function read(file: string, { header, body }: ReturnType<typeof readDocument>, commandName?: string): Skill {
  const entries = Object.entries(header.values).map(([key, value]) => ({ key: fold(key), value }));
  if (entries.some(({ key }) => /\p{Cc}/u.test(key))) throw new Error('a key holds a control character');
  function valueOfKey(name: string): unknown {
    const [first, second] = entries.filter(({ key }) => key === fold(name));
    if (second) throw new Error(`keys must be unique, and ${name} is there twice`);
    return first?.value ?? '';
  }
  function field(name: string): string {
    const value = valueOfKey(name);
    if (typeof value !== 'string') throw new Error(`${name} must be text: put it in quotes`);
    return value.normalize().replace(/\s+/g, ' ').trim();
  }
  const wordsIn = (name: string): string[] =>
    [valueOfKey(name)].flat().flatMap((value) => (typeof value === 'string' && value.match(/\S+/g)) || []);

  const name = commandName ?? (field('name') || basename(dirname(file)).normalize());
  if (!slugOf(name)) throw new Error('it needs a name that has a letter or a digit');
  if (name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name))
    throw new Error(`name must be plain text of at most ${MAX_NAME_LENGTH} characters`);
  const description = field('description');
  const unsupported = Object.entries(UNSUPPORTED)
    .filter(([name]) => entries.some(({ key }) => key === fold(name)))
    .map(([name, why]) => `${name} ${why}`);
  const notices = [
    header.repaired && 'The header is not valid YAML, and was repaired',
    !description && 'It has no description, so agents cannot tell when to use it',
    !body.trim() && 'It has no instructions',
  ].filter((notice) => notice !== false);
  return {
    name,
    description,
    body: body.trim(),
    file,
    isCommand: commandName !== undefined,
    unlisted: /^(true|yes|on|1)$/i.test(field('disable-model-invocation')),
    forPeople: !/^(false|no|off|0)$/i.test(wordsIn('user-invocable').join()),
    hint: wordsIn('argument-hint').join(' ') || undefined,
    argumentNames: wordsIn('arguments'),
    allowedTools:
      wordsIn('allowed-tools')
        .join(' ')
        .match(/(?:\([^)]*\)|[^\s,()])+/g) ?? [],
    model: wordsIn('model').find((model) => model !== 'inherit'),
    unsupported,
    notices: [...notices, ...unsupported],
  };
}

/** Throws the cause if it is no skill. */
export const readSkill = (file: string, text: string): Skill => read(file, readDocument(quoteHint(text)));

const EMPTY_HEADER = /^\s*---[ \t]*\n([ \t]*(#.*)?\n)*---[ \t]*(\n|$)/;

/** A command needs no header. Its name is its path below `root`, as `git:sync` is for `git/sync.md`. */
export function readCommand(file: string, text: string, root: string): Skill {
  const path = (relative(root, file) || basename(file)).replace(/(\/SKILL)?\.md$/i, '');
  const hasHeader = /^\s*---(?!-)/.test(text) && !EMPTY_HEADER.test(text);
  const document = hasHeader
    ? readDocument(quoteHint(text))
    : { header: { values: {}, yaml: '', repaired: false }, body: text.replace(EMPTY_HEADER, '') };
  const command = read(file, document, path.normalize().replaceAll(sep, ':').replace(/\s+/g, '-'));
  if (!command.body) throw new Error('it has no text');
  const [firstLine = ''] = command.body.split('\n', 1);
  return { ...command, description: command.description || firstLine.replace(/^#+\s*/, '') };
}
