// Guards: the owner's rule that a skill is to be read before a tool is used.
import { lazyPackage } from '../../platform/lazy-package.ts';
import type { Scope } from '../../team/tool.ts';
import type { Offer } from './offer.ts';
import { activeIn } from './tools.ts';

const picomatch = lazyPackage<typeof import('picomatch')>('picomatch');

/** An agent needs these to satisfy a guard. */
const EXEMPT = ['activate_skill', 'find_skills'];

/** Throws what the agent must do first, if anything. */
export function checkGuards(tool: string, scope: Scope, guards: Record<string, string>, offer: () => Offer): void {
  if (scope.setup.reviews || scope.isCheck || EXEMPT.includes(tool)) return;
  for (const [pattern, name] of Object.entries(guards)) {
    if (!pattern || !picomatch().isMatch(tool, pattern, { nocase: true })) continue;
    const skill = offer().find(name);
    if (!skill)
      throw new Error(
        `${tool} needs the skill ${name}, which is missing or disabled. Tell the user, who can restore it or remove the guard in the studio, under Skills.`,
      );
    if (!activeIn(offer(), scope).includes(skill))
      throw new Error(`${tool} needs the skill ${skill.name}. Read it with activate_skill, then try again.`);
  }
}
