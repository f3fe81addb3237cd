// The skills of a workspace, from all its folders: a stronger one shadows a weaker one of the same name.
import { basename, dirname } from 'node:path';
import type { ListedSkill, SkillList } from '../../../shared/api/skills.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import type { Files } from '../../workspace/approved/files.ts';
import type { DefinitionFolders } from '../definitions.ts';
import { createLibrary, type Ranked } from '../loader/library.ts';
import { readSkill, type Skill, slugOf } from './skill.ts';

const OTHER_TOOLS = ['.claude/skills', '.agents/skills', '.astrion/skills'] as const;

export interface LoadedSkill extends Skill, Pick<ListedSkill, 'source'> {
  /** What the files beside it are read through. */
  files: Files;
}

export interface Collection extends Omit<SkillList, 'skills'> {
  /** The strongest first. */
  skills: LoadedSkill[];
  /** By its name in any letter case, or else by that name's slug. */
  find(name: string): LoadedSkill | undefined;
}

const isMisfiled = ({ name, file }: Skill): number => (sameName(basename(dirname(file)), name) ? 0 : 1);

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
  const bySlug = new Map(skills.toReversed().map((skill) => [slugOf(skill.name), skill]));
  return { skills, shadowed, refused, find: (name) => byName.get(name.toLowerCase()) ?? bySlug.get(slugOf(name)) };
}

export const createCollections = (
  folders: DefinitionFolders,
): ((workspace: string, thorough?: boolean) => Collection) =>
  createLibrary({
    folders,
    inWorkspace: ['.muster/skills', ...OTHER_TOOLS],
    inHome: OTHER_TOOLS,
    format: { main: 'SKILL.md', read: readSkill },
    merge,
  });
