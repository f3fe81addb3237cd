import type { Settings } from '../../shared/settings.ts';
import type { Feature, Shelf, ShelfFolders } from '../feature.ts';
import type { Tool } from '../team/ports.ts';

export interface Skills extends Shelf, Feature {
  /** The name, as the skill itself spells it, of an enabled skill. */
  named(workspace: string, name: string): string | undefined;
  /** The tool, refusing to run before the skill that guards it is active. The same tool always gives the same object. */
  guard(tool: Tool): Tool;
}

export function createSkills(_folders: ShelfFolders, _settings: () => Settings): Skills {
  return {
    kind: 'skill',
    pathFor: (name) => `skills/${name}/SKILL.md`,
    check: () => ({ name: '', notices: [] }),
    list: () => ({ items: [], refused: [] }),
    named: () => undefined,
    guard: (tool) => tool,
  };
}
