import { BookOpen } from 'lucide-react';
import type { SkillList } from '../../shared/api/library/skills.ts';
import { matching } from '../../shared/client/mentions.ts';
import { whyNotWorkIn } from '../../shared/protocol/rights.ts';
import { you } from '../people/you.ts';
import { inWorkspace } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import type { Completion } from './completions.tsx';
import type { Draft } from './draft.ts';

const MOST = 50;

/** The skills that a `//…` at the end of the draft may mean. They are not read until one is typed. */
export function useSkillCompletions(draft: Draft, workspace: string): Completion[] {
  const typed = draft.text.match(/(?:^|\s)\/\/([^\s/]*)$/)?.[1];
  const { body } = useApi<SkillList>(
    typed === undefined || whyNotWorkIn(you(), workspace) ? undefined : inWorkspace('skills', workspace),
  );
  if (typed === undefined || !body) return [];
  const enabled = body.skills
    .filter((skill) => skill.enabled)
    // A space would end the name.
    .map((skill) => ({ ...skill, name: skill.name.replace(/\s+/g, '-') }));
  return matching(`/${typed}`, '/', enabled)
    .slice(0, MOST)
    .map(({ name, description }) => ({
      label: `//${name}`,
      hint: description,
      icon: <BookOpen />,
      pick: () => draft.change({ text: `${draft.text.slice(0, draft.text.length - typed.length)}${name} ` }),
    }));
}
