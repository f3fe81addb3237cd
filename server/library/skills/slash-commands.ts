// Offers command files and skills as `/NAME`. A command is a skill in a single file, which only a person starts.
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import type { CommandTerms, Rule } from '../../../shared/protocol/rules.ts';
import { OWN_COMMANDS } from '../../../shared/protocol/slash.ts';
import { headline } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { SlashCommand } from '../../team/slash-command.ts';
import { openLibrary } from '../library.ts';
import { nameInPath } from '../loader/replaced.ts';
import type { RefusedFile } from '../loader/walk.ts';
import { translateRule } from '../set-up/claude-rules.ts';
import { createCommandCollections, type LoadedSkill } from './collection.ts';
import { fill, scriptsOf } from './fill.ts';
import type { Skill } from './skill.ts';

const SOURCES = { trusted: 'user', workspace: 'workspace', user: 'user', plugin: 'plugin', builtIn: 'Muster' };

/** A broken file keeps its name, so that whoever types it learns the cause. */
function brokenCommand({ file, reason }: RefusedFile): SlashCommand {
  const description = `${file} cannot be used: ${reason}.`;
  return { name: nameInPath(file), description, from: 'broken', fill: () => Promise.reject(new Error(description)) };
}

export function itemsOfCommand({ name, file, body, unsupported }: Skill): SetUpItem[] {
  const item = { kind: 'command', name: `/${name}`, file } as const;
  if (OWN_COMMANDS.some((own) => own.name === name))
    return [{ ...item, state: 'unsupported', cause: 'Muster has a command of this name, so rename the file' }];
  return [
    { ...item, state: 'in-effect', detail: scriptsOf(body).join('\n') || undefined },
    ...unsupported.map((cause) => ({ ...item, state: 'unsupported' as const, cause })),
  ];
}

export const allowanceOf = (
  { name, file, allowedTools }: Skill,
  state: SetUpItem['state'] = 'in-effect',
): SetUpItem[] =>
  allowedTools.length > 0
    ? [{ kind: 'permission', name: `/${name} allows ${allowedTools.join(', ')}`, file, state }]
    : [];

/** An entry that names nothing of Muster's allows nothing, and needs no word. */
const rulesAllowedBy = ({ allowedTools, file }: Skill): Rule[] =>
  allowedTools.flatMap(
    (written) => unlessFails(() => translateRule(written, 'allow', { file, scope: 'project', home: homedir() })) ?? [],
  );

export function createSlashCommands(host: Host): Feature {
  const { foldersOf, secrets, use } = host;
  const folders = foldersOf('commands');
  const commandsIn = createCommandCollections(folders);

  const isTrusted = ({ source }: LoadedSkill, workspace: string): boolean =>
    source !== 'workspace' || host.trusts(workspace);

  function termsOf(skill: LoadedSkill, workspace: string): CommandTerms | undefined {
    if ((!skill.model && skill.allowedTools.length === 0) || !isTrusted(skill, workspace)) return undefined;
    return {
      model: skill.model && host.models.knows(skill.model) ? skill.model : undefined,
      allows: rulesAllowedBy(skill),
    };
  }

  function* itemsOfTerms(skill: LoadedSkill, workspace: string): Generator<SetUpItem> {
    const { name, file, model } = skill;
    const item = { kind: 'command', name: `/${name}`, file } as const;
    const state = isTrusted(skill, workspace) ? 'in-effect' : 'needs-trust';
    yield* allowanceOf(skill, state);
    if (model && !host.models.knows(model))
      yield { ...item, state: 'unsupported', cause: `the library has no model ${model}, so the agent keeps its own` };
    else if (model && state !== 'in-effect') yield { ...item, state, detail: `model: ${model}` };
  }

  const usableIn = (workspace: string, commands: LoadedSkill[]): LoadedSkill[] =>
    [...commands, ...use(openLibrary).skills.enabledIn(workspace)].filter(({ forPeople }) => forPeople);

  const commandOf = (skill: LoadedSkill, workspace: string): SlashCommand => ({
    name: skill.name.replace(/\s+/g, '-'),
    description: headline(skill.description, 300),
    hint: skill.hint,
    from: skill.plugin ? `plugin ${skill.plugin.name}` : SOURCES[skill.source],
    skill: skill.isCommand ? undefined : skill.name,
    terms: termsOf(skill, workspace),
    fill: async (args, context) => redact(await fill(skill, args, dirname(folders.user), context), secrets()),
  });

  return {
    slashCommands(workspace) {
      const { skills: commands, refused } = commandsIn(workspace, true);
      return [
        ...usableIn(workspace, commands).map((skill) => commandOf(skill, workspace)),
        ...refused.map(brokenCommand),
      ];
    },
    setUp(workspace) {
      const { skills: commands, refused } = commandsIn(workspace, true);
      return [
        ...commands.flatMap(itemsOfCommand),
        ...usableIn(workspace, commands).flatMap((skill) => [...itemsOfTerms(skill, workspace)]),
        ...refused.map(({ file, reason: cause }): SetUpItem => {
          return { kind: 'command', name: `/${nameInPath(file)}`, file, state: 'broken', cause };
        }),
      ];
    },
  };
}
