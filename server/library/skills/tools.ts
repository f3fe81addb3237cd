import { relative } from 'node:path';
import { z } from 'zod';
import { clip } from '../../../shared/util/text.ts';
import { lazyPackage } from '../../platform/lazy-package.ts';
import type { Action, Scope, Tool } from '../../team/tool.ts';
import { isInside, realPath } from '../../workspace/files/paths.ts';
import { toolsNamed } from '../roles/permissions/tool-names.ts';
import type { LoadedSkill } from './collection.ts';
import { instructionsOf, locate, show } from './contents.ts';
import { linesOf, type Offer } from './offer.ts';

export const activeIn = (offer: Offer, { skills, activated }: Scope): LoadedSkill[] =>
  [...skills, ...activated].flatMap((name) => offer.find(name) ?? []);

export function activateSkill(
  offerTo: (scope: Scope) => Offer,
  dataFolder: string,
): Tool<{ name: string; file?: string }> {
  function require(name: string, offer: Offer): LoadedSkill {
    const skill = offer.find(name);
    if (skill) return skill;
    const near = linesOf(offer.search(name, 5), 160);
    throw new Error(`There is no enabled skill "${clip(name, 100)}".${near && ` These come closest:\n${near}`}`);
  }
  return {
    name: 'activate_skill',
    description: "Read a skill's instructions, or one of its files.",
    parameters: z.object({ name: z.string(), file: z.string().optional() }),
    access: 'read',
    prepare({ name, file }, scope) {
      const { project } = scope;
      const offer = offerTo(scope);
      const skill = require(name, offer);
      const action: Action = { kind: 'skill', target: skill.name };
      if (!file) return { action, traits: ['activates-skill'], run: async () => instructionsOf(skill, scope) };
      const path = locate(skill, file, realPath(dataFolder));
      return {
        // A role's limits on reading the workspace hold for the skills in it too.
        action: isInside(project, path) ? { kind: 'read', target: relative(project, path) } : undefined,
        traits: ['activates-skill'],
        async run({ consent }) {
          await consent(action);
          const text = show(require(name, offerTo(scope)), path, file);
          // Any call makes it active, so the first must bring the instructions.
          return activeIn(offer, scope).includes(skill) ? text : `${instructionsOf(skill, scope)}\n\n${file}:\n${text}`;
        },
      };
    },
  };
}

export const findSkills = (offerTo: (scope: Scope) => Offer): Tool<{ query: string }> => ({
  name: 'find_skills',
  description: 'Search all skills by keywords.',
  parameters: z.object({ query: z.string() }),
  access: 'read',
  prepare: ({ query }, scope) => ({
    run: async () => linesOf(offerTo(scope).search(query, 10), 400) || 'No skill matches. Try other words.',
  }),
});

const picomatch = lazyPackage<typeof import('picomatch')>('picomatch');

/** An agent needs these to satisfy a guard. */
const EXEMPT = ['activate_skill', 'find_skills'];

/** A guard names tools by a glob, or as a role's list can, such as `Bash`. */
function covers(pattern: string, tool: string): boolean {
  if (toolsNamed(pattern)?.some((named) => named === tool)) return true;
  return pattern !== '' && picomatch().isMatch(tool, pattern, { nocase: true });
}

/** A guard is the owner's rule that a skill is to be read before a tool is used. Throws what the agent must do first, if anything. */
export function checkGuards(tool: string, scope: Scope, guards: Record<string, string>, offer: () => Offer): void {
  if (scope.setup.reviews || scope.isServerCall || EXEMPT.includes(tool)) return;
  for (const [pattern, name] of Object.entries(guards)) {
    if (!covers(pattern, tool)) continue;
    const skill = offer().find(name);
    if (!skill)
      throw new Error(
        `${tool} needs the skill ${name}, which is missing or disabled. Tell the user, who can restore it or remove the guard in the studio, under Skills.`,
      );
    if (!activeIn(offer(), scope).includes(skill))
      throw new Error(`${tool} needs the skill ${skill.name}. Read it with activate_skill, then try again.`);
  }
}
