import { Refusal } from '../../shared/refusal.ts';
import type { Workflow } from '../../shared/workflow.ts';
import type { Feature, Shelf, ShelfFolders } from '../feature.ts';

export interface Workflows extends Shelf, Feature {
  /** Refuses, with the cause, a name that is no valid workflow. */
  require(workspace: string, name: string): Workflow;
}

export function createWorkflows(_folders: ShelfFolders): Workflows {
  return {
    kind: 'workflow',
    pathFor: (name) => `workflows/${name}/WORKFLOW.md`,
    check: () => ({ name: '', notices: [] }),
    list: () => ({ items: [], refused: [] }),
    require(_, name) {
      throw new Refusal('not_found', `There is no workflow "${name}".`);
    },
  };
}
