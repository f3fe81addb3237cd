// The skills of a workspace, from all its folders: a stronger one shadows a weaker one of the same name.
import { basename, dirname } from 'node:path';
import type { ListedSkill, SkillList } from '../../../shared/api/library/skills.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import type { Files } from '../../workspace/approved/files.ts';
import type { DefinitionFolders } from '../definitions.ts';
import { slugOf } from '../loader/fields.ts';
import type { Format } from '../loader/layer.ts';
import { createLibrary, type InPlugin, type Ranked } from '../loader/library.ts';
import { isMarkdownItem } from '../roles/dialects.ts';
import { readCommand, readSkill, type Skill } from './skill.ts';

const OTHER_TOOLS = ['.claude/skills', '.agents/skills', '.astrion/skills'] as const;

export interface LoadedSkill extends Skill, Pick<ListedSkill, 'source'> {
  /** What the files beside it are read through. */
  files: Files;
}

export interface Collection extends Omit<SkillList, 'skills'> {
  /** The strongest first. */
  skills: LoadedSkill[];
  /** By its name in any letter case, or else by that name's slug. A plugin's is also found without `PLUGIN:`. */
  find(name: string): LoadedSkill | undefined;
}

const isMisfiled = ({ name, file }: Skill): number => (sameName(basename(dirname(file)), name) ? 0 : 1);

/** Plugins' own texts call a skill by its folder's name as well as by its header's. */
const aliasesOf = ({ name, file, plugin }: Skill): string[] =>
  plugin ? [name.slice(plugin.name.length + 1), `${plugin.name}:${basename(dirname(file))}`] : [];

function merge(
  layers: (Ranked<Skill> & { files: Files })[],
  refused: SkillList['refused'],
  replaced: SkillList['shadowed'],
): Collection {
  const byName = new Map<string, LoadedSkill>();
  const shadowed = [...replaced];
  for (const { origin, items, files } of layers) {
    // Within a layer, the skill whose folder has its name wins, so that a stray copy does not take over.
    for (const skill of items.toSorted((a, b) => isMisfiled(a) - isMisfiled(b))) {
      const { name, file } = skill;
      const stronger = byName.get(name.toLowerCase());
      if (!stronger) byName.set(name.toLowerCase(), { ...skill, source: origin, files });
      else if (stronger.file !== file) shadowed.push({ name, file, by: stronger.file });
    }
  }
  const skills = [...byName.values()];
  const bySlug = new Map([
    ...skills.flatMap((skill) => aliasesOf(skill).map((alias) => [slugOf(alias), skill] as const)),
    ...skills.toReversed().map((skill) => [slugOf(skill.name), skill] as const),
  ]);
  return { skills, shadowed, refused, find: (name) => byName.get(name.toLowerCase()) ?? bySlug.get(slugOf(name)) };
}

export const SKILL_FORMAT: Format<Skill> = { main: 'SKILL.md', read: readSkill };

export const COMMAND_FORMAT: Format<Skill> = {
  main: 'SKILL.md',
  isItem: isMarkdownItem,
  read: (file, text, { root }) => readCommand(file, text, root),
};

export const skillsInPlugin = (kind: 'skills' | 'commands'): InPlugin<Skill> => ({
  kind,
  adopt: (skill, plugin) => ({
    ...skill,
    name: skill.name.startsWith(`${plugin.name}:`) ? skill.name : `${plugin.name}:${skill.name}`,
    plugin,
  }),
});

type Collections = (workspace: string, thorough?: boolean) => Collection;

export const createCollections = (folders: DefinitionFolders): Collections =>
  createLibrary({
    folders,
    inWorkspace: ['.muster/skills', ...OTHER_TOOLS],
    inHome: OTHER_TOOLS,
    inPlugin: skillsInPlugin('skills'),
    format: SKILL_FORMAT,
    merge,
  });

export const createCommandCollections = (folders: DefinitionFolders): Collections =>
  createLibrary({
    folders,
    inWorkspace: ['.muster/commands', '.claude/commands', '.opencode/commands', '.opencode/command'],
    inHome: ['.claude/commands', '.config/opencode/commands', '.config/opencode/command'],
    inPlugin: skillsInPlugin('commands'),
    format: COMMAND_FORMAT,
    merge,
  });
