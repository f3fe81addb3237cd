// Offers command files and skills as `/NAME`. A command is a skill in a single file, which only a person starts.
import { dirname } from 'node:path';
import type { SetUpItem } from '../../../shared/api/set-up.ts';
import { OWN_COMMANDS } from '../../../shared/protocol/slash.ts';
import { headline } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { SlashCommand } from '../../team/slash-command.ts';
import { openLibrary } from '../library.ts';
import { nameInPath } from '../loader/replaced.ts';
import type { RefusedFile } from '../loader/walk.ts';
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

export function createSlashCommands({ foldersOf, secrets, use }: Host): Feature {
  const folders = foldersOf('commands');
  const commandsIn = createCommandCollections(folders);

  const commandOf = (skill: LoadedSkill): SlashCommand => ({
    name: skill.name.replace(/\s+/g, '-'),
    description: headline(skill.description, 300),
    hint: skill.hint,
    from: skill.plugin ? `plugin ${skill.plugin.name}` : SOURCES[skill.source],
    skill: skill.isCommand ? undefined : skill.name,
    fill: async (args, context) => redact(await fill(skill, args, dirname(folders.user), context), secrets()),
  });

  return {
    slashCommands(workspace) {
      const { skills: commands, refused } = commandsIn(workspace, true);
      const usable = [...commands, ...use(openLibrary).skills.enabledIn(workspace)].filter(
        ({ forPeople }) => forPeople,
      );
      return [...usable.map(commandOf), ...refused.map(brokenCommand)];
    },
    setUp(workspace) {
      const { skills: commands, refused } = commandsIn(workspace, true);
      return [
        ...commands.flatMap(itemsOfCommand),
        ...refused.map(({ file, reason: cause }): SetUpItem => {
          return { kind: 'command', name: `/${nameInPath(file)}`, file, state: 'broken', cause };
        }),
      ];
    },
  };
}
