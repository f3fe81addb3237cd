// A workspace's skills. Enabling, suggestions and guards are `skills` in the settings.

export interface ListedSkill {
  name: string;
  description: string;
  /** Its SKILL.md. */
  file: string;
  /** `trusted` is a `--skills` folder. */
  source: 'trusted' | 'workspace' | 'user' | 'builtIn';
  /** False while its name is in `skills.disabled`. */
  enabled: boolean;
  notices: string[];
}

/** `GET /api/skills?workspace=DIR`: those in effect, by name, those that they shadow, and the files that could not be read. */
export interface SkillList {
  skills: ListedSkill[];
  /** `by` is the file that is in effect instead. */
  shadowed: { name: string; file: string; by: string }[];
  refused: { file: string; reason: string }[];
}
