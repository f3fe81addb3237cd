import { BookOpen, type LucideIcon, UserRound, Workflow } from 'lucide-react';
import type { DefinitionKindName, Place } from '../../shared/api/library/studio.ts';

export const PLACES: [Place, string][] = [
  ['user', 'Every workspace'],
  ['workspace', 'This workspace'],
];

interface Kind {
  title: string;
  icon: LucideIcon;
  about: string;
  /** The text of a new one. */
  template: string;
}

export const KINDS: Record<DefinitionKindName, Kind> = {
  role: {
    title: 'Roles',
    icon: UserRound,
    about: 'A role is a kind of team member: a prompt, and the tools that it may use.',
    template: `---
name: New Role
description: What it does, so that the leader knows when to choose it.
tools: [read_file, list_files, search_files]
---
You are an expert in one kind of work.

## How you work
- Read before you judge.

## What you report
- What you found, with its evidence.
`,
  },
  skill: {
    title: 'Skills',
    icon: BookOpen,
    about: 'A skill is a set of instructions that an agent reads when its work calls for them.',
    template: `---
name: new-skill
description: What it teaches, and when an agent should read it.
---
## Steps
1. Say what to do first.
2. Say how to check the result.
`,
  },
  workflow: {
    title: 'Workflows',
    icon: Workflow,
    about: 'A workflow leads the team through stages, reviews and branches in a fixed order.',
    template: `---
name: new-workflow
description: What it achieves, and when to use it.
nodes:
  - {id: begin, kind: start, name: Start, next: work}
  - id: work
    name: Work
    goal: What is true when this stage is done.
    instructions: How to get there.
    next: check
  - id: check
    kind: review
    name: Check
    prompt: What the reviewer must confirm.
    next: done
    reject_to: work
  - {id: done, kind: end, name: Done}
---
What holds in every stage.
`,
  },
};

/** A saved team is a leader role with its `delegates`. */
export const TEAM_TEMPLATE = `---
name: New Team
description: What this team is for.
extends: team-leader
delegatable: false
delegates: []
---
`;
