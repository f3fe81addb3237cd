// The workflows of each workspace, as their files are now.
import { basename, dirname } from 'node:path';
import { Hono } from 'hono';
import { ParsedWorkflow, WorkflowList, WorkflowsQuery, WorkflowText } from '../../../shared/api/library/workflows.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import type { Workflow } from '../../../shared/protocol/workflow.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Feature } from '../../app/feature.ts';
import { bodyOf, forOperators, forOwners } from '../../platform/route.ts';
import type { Catalog } from '../../team/ports.ts';
import type { DefinitionFolders, DefinitionKind } from '../definitions.ts';
import { fold } from '../loader/fields.ts';
import { createLibrary, type Ranked } from '../loader/library.ts';
import { roleNotices } from './graph.ts';
import { parseWorkflow } from './parse.ts';

const MAX_NAMES = 20;
const MAX_FAULTS = 10;
const UNTRUSTED = 'This workflow comes from the workspace, not from Muster or the user.';

export interface Workflows extends DefinitionKind, Feature {
  /** Those that would replace another once the workspace is trusted. */
  heldBackIn(workspace: string): WorkflowList['needsTrust'];
  /** Refuses, with the cause, a name that is no valid workflow. */
  require(workspace: string, name: string): Workflow;
}

interface Loaded {
  file: string;
  workflow: Workflow;
}

const folderOf = (file: string): string => basename(dirname(file));

function orRefuse({ workflow, faults }: ParsedWorkflow): Workflow {
  if (workflow) return workflow;
  const messages = faults.slice(0, MAX_FAULTS).map(({ message }) => message);
  throw new Refusal('invalid', messages.join('; '));
}

/** A stronger layer shadows a weaker one. Within a layer, the workflow whose folder has its name wins. */
function merge(layers: Ranked<Loaded>[], unreadable: WorkflowList['refused']) {
  const byName = new Map<string, Loaded>();
  const refused = [...unreadable];
  const ofWorkspace = new Set(layers.flatMap(({ origin, items }) => (origin === 'workspace' ? items : [])));
  const shadowing = new Set<Loaded>();
  const matchesFolder = ({ file, workflow }: Loaded): number => Number(fold(folderOf(file)) === fold(workflow.name));
  for (const { items } of layers)
    for (const item of items.toSorted((a, b) => matchesFolder(b) - matchesFolder(a))) {
      const winner = byName.get(fold(item.workflow.name));
      if (!winner) byName.set(fold(item.workflow.name), item);
      else if (items.includes(winner))
        refused.push({ file: item.file, reason: `${winner.file} already has the name ${winner.workflow.name}` });
      else shadowing.add(winner);
    }
  const loaded = [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
  const listed = loaded.slice(0, MAX_NAMES).map(({ workflow }) => workflow.name);
  const names = `${listed.join(', ') || 'none'}${loaded.length > MAX_NAMES ? ' and more' : ''}`;
  return { byName, loaded, refused, unreadable, names, ofWorkspace, shadowing };
}

export function createWorkflows(
  folders: DefinitionFolders,
  trusts: (workspace: string) => boolean,
  catalog: Catalog,
): Workflows {
  const libraryOf = createLibrary({
    folders,
    inWorkspace: ['.muster/workflows'],
    format: {
      main: 'WORKFLOW.md',
      read: (file, text): Loaded => ({ file, workflow: orRefuse(parseWorkflow(text, folderOf(file))) }),
    },
    merge,
  });

  function heldBackIn(workspace: string): WorkflowList['needsTrust'] {
    const { ofWorkspace, shadowing } = libraryOf(workspace, true);
    return [...shadowing]
      .filter((one) => ofWorkspace.has(one) && !trusts(workspace))
      .map(({ file, workflow }) => ({ name: workflow.name, file }));
  }

  return {
    kind: 'workflow',
    pathFor: (name) => `workflows/${name}/WORKFLOW.md`,

    check(text, workspace) {
      const parsed = parseWorkflow(text);
      const workflow = orRefuse(parsed);
      return { name: workflow.name, notices: [...roleNotices(workflow, catalog.roles(workspace)), ...parsed.notices] };
    },

    list(workspace) {
      const { loaded, refused } = libraryOf(workspace, true);
      return {
        items: loaded.map(({ file, workflow: { name, description } }) => ({ name, description, file })),
        refused,
      };
    },

    require(workspace, name) {
      const { byName, loaded, unreadable, names, ofWorkspace, shadowing } = libraryOf(workspace, true);
      const isInFolder = ({ file }: { file: string }): boolean => fold(folderOf(file)) === fold(name);
      // If the user's own copy is broken, running the one that it shadows would surprise them.
      const broken = unreadable.find(isInFolder);
      if (broken) throw new Refusal('invalid', `The workflow in ${broken.file} cannot be used: ${broken.reason}.`);
      const found = byName.get(fold(name)) ?? loaded.find(isInFolder);
      if (found && (!ofWorkspace.has(found) || trusts(workspace))) return found.workflow;
      // An untrusted workspace must not replace a known workflow, and with it that workflow's reviews.
      if (found && shadowing.has(found))
        throw new Refusal(
          'forbidden',
          `${found.file} would replace another workflow of that name. Trust the workspace from that workflow's page in the studio, or remove the file.`,
        );
      if (found) return { ...found.workflow, body: `${found.workflow.body}\n\n${UNTRUSTED}`.trim() };
      const lack = name ? `There is no workflow "${clip(name, 100)}"` : 'Name a workflow';
      throw new Refusal('not_found', `${lack}. The workflows are: ${names}.`);
    },

    heldBackIn,

    equip: ({ agent, project }) =>
      agent === LEADER ? { news: { workflows: `Workflows: ${libraryOf(project).names}.` } } : {},

    routes: new Hono()
      .get('/workflows', forOperators("A workspace's workflows", WorkflowList, { query: WorkflowsQuery }), (c) => {
        const { workspace } = parseOrRefuse(WorkflowsQuery, c.req.query());
        const { loaded, refused } = libraryOf(workspace, true);
        const workflows = loaded.map(({ file, workflow }) => ({ ...workflow, file }));
        return c.json({ workflows, refused, needsTrust: heldBackIn(workspace) } satisfies WorkflowList);
      })
      .post(
        '/workflows/parse',
        forOwners('Read the text of a WORKFLOW.md', ParsedWorkflow, { body: WorkflowText }),
        async (c) => c.json(parseWorkflow((await bodyOf(c, WorkflowText)).text)),
      ),
  };
}
