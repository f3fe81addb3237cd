// Lets the editor work on skills, and brings skills to agents.

import { dirname } from 'node:path';
import { Hono } from 'hono';
import { InWorkspace } from '../../../shared/api/conversations.ts';
import { SkillList } from '../../../shared/api/library/skills.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { forOperators } from '../../platform/route.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { Scope, Tool } from '../../team/tool.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import type { DefinitionKind } from '../definitions.ts';
import { slugOf } from '../loader/fields.ts';
import { cleanText } from '../loader/files.ts';
import type { RoleCatalog } from '../roles/catalog.ts';
import { openPermissions } from '../set-up/permissions.ts';
import { type Collection, createCollections, type LoadedSkill } from './collection.ts';
import { instructionsOf, roleFolders, skillFolders } from './contents.ts';
import { linesOf, type Offer, offerOf } from './offer.ts';
import { readSkill } from './skill.ts';
import { activateSkill, activeIn, checkGuards, findSkills } from './tools.ts';

interface Skills extends DefinitionKind, Feature {
  /** The name, as the skill itself spells it, of an enabled skill. */
  named(workspace: string, name: string): string | undefined;
  enabledIn(workspace: string): readonly LoadedSkill[];
}

export function createSkills({ foldersOf, settings, secrets, workspaceAt, use }: Host, catalog: RoleCatalog): Skills {
  const folders = foldersOf('skills');
  const collectionIn = createCollections(folders);
  /** By the skills that are disabled or denied, which change only when the user edits them. */
  const offersOf = oncePer((_: Collection) => new Map<string, Offer>());
  const activate: Tool = activateSkill(offerTo, dirname(folders.user));
  const find: Tool = findSkills(offerTo);

  function offerIn(workspace: string, collection = collectionIn(workspace), denied: string[] = []): Offer {
    const { disabled } = settings().skills;
    const key = JSON.stringify([disabled, denied]);
    const offer = offersOf(collection).get(key) ?? offerOf(collection, disabled, denied);
    offersOf(collection).set(key, offer);
    return offer;
  }

  function offerTo(scope: Scope): Offer {
    const collection = collectionIn(scope.project);
    const names = collection.skills.map(({ name }) => name);
    return offerIn(scope.project, collection, use(openPermissions).deniedAmong('skill', names, scope));
  }

  function describe(workspace: string): SkillList {
    const collection = collectionIn(workspace, true);
    const offer = offerIn(workspace, collection);
    const skills = collection.skills
      .map(({ name, description, file, source, notices }) => ({
        name,
        description,
        file,
        notices,
        source,
        enabled: offer.find(name) !== undefined,
      }))
      .sort((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1));
    return { skills, shadowed: collection.shadowed, refused: collection.refused };
  }

  function newsOf(offer: Offer, scope: Scope): Record<string, string> {
    const news: Record<string, string> = { skills: offer.news[scope.agent === LEADER ? 'leader' : 'member'] };
    for (const name of scope.skills) {
      const skill = offer.find(name);
      news[`skill ${skill?.name ?? name}`] = skill
        ? instructionsOf(skill, scope)
        : `The skill ${clip(name, 100)} is missing or disabled. Work without it.`;
    }
    if (settings().skills.suggest) {
      const active = activeIn(offer, scope).map(({ name }) => name);
      const fitting = offer.search(scope.occasion, 3, 2).filter(({ name }) => !active.includes(name));
      if (fitting.length > 0) news.suggestions = `Skills that may fit this work:\n${linesOf(fitting, 160)}`;
    }
    return Object.fromEntries(Object.entries(news).map(([topic, text]) => [topic, redact(text, secrets())]));
  }

  function readableFor(scope: Scope): string[] {
    const active = scope.skills.length + scope.activated.length > 0 ? activeIn(offerIn(scope.project), scope) : [];
    const filesFor = (file: string) => use(openApprovedContent).filesFor(file, scope.project);
    return [...skillFolders(active, folders.builtIn), ...roleFolders(catalog, scope, filesFor)];
  }

  return {
    kind: 'skill',
    pathFor: (name) => `skills/${slugOf(name)}/SKILL.md`,
    check(text) {
      try {
        const { name, notices } = readSkill('', cleanText(text));
        return { name, notices };
      } catch (error) {
        throw new Refusal('invalid', `This is not a valid skill: ${messageOf(error)}.`);
      }
    },
    list(workspace) {
      const { skills, refused } = describe(workspace);
      return { items: skills.map(({ name, description, file }) => ({ name, description, file })), refused };
    },
    routes: new Hono().get('/skills', forOperators("A workspace's skills", SkillList, { query: InWorkspace }), (c) =>
      c.json(describe(workspaceAt(c.req.query('workspace')))),
    ),
    named: (workspace, name) => offerIn(workspace).find(name)?.name,
    enabledIn: (workspace) => offerIn(workspace, collectionIn(workspace, true)).enabled,
    equip(scope) {
      if (scope.setup.reviews) return {};
      const offer = offerTo(scope);
      const tools = offer.isPartial ? [activate, find] : [activate];
      return { news: newsOf(offer, scope), tools: offer.isEmpty ? [] : tools };
    },
    aroundPrepare({ tool, scope }, next) {
      checkGuards(tool.name, scope, settings().skills.guards, () => offerIn(scope.project));
      return next();
    },
    aroundCall: ({ tool, context }, next) =>
      next(tool.access === 'command' ? { ...context, readable: readableFor(context) } : context),
  };
}
