// The rules that hold for a whole workspace: those in Claude Code's settings files, and the approvals that were kept.
import { homedir } from 'node:os';
import { LRUCache } from 'lru-cache';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { liftsSandbox } from '../../../shared/protocol/rights.ts';
import { Rule } from '../../../shared/protocol/rules.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import type { Ruling } from '../../team/ports.ts';
import type { Action, Scope } from '../../team/tool.ts';
import { realPath } from '../../workspace/files/paths.ts';
import { permit, type WorkspaceRule } from '../../workspace/permissions/permit.ts';
import { translateRule, Unsupported } from './claude-rules.ts';
import { type ClaudeSettings, openClaudeSettings } from './claude-settings.ts';

const EFFECTS = Rule.shape.effect.options.toReversed();
const MAX_WORKSPACES = 256;

function readRules(files: readonly ClaudeSettings[], home: string) {
  const rules: WorkspaceRule[] = [];
  const items: SetUpItem[] = [];
  for (const { file, scope, trusted, values } of files) {
    const note = (name: string, state: SetUpItem['state'], cause?: string) =>
      items.push({ kind: 'permission', name, file, state, cause });
    const { permissions = {} } = values;
    if (!isObject(permissions)) note('permissions', 'broken', 'it must hold the lists deny, ask and allow');
    for (const effect of EFFECTS) {
      for (const written of isObject(permissions) ? [permissions[effect] ?? []].flat() : []) {
        const name = `${effect} ${typeof written === 'string' ? written : JSON.stringify(written)}`;
        try {
          if (typeof written !== 'string') throw new Error('a rule must be text, such as "Read(./.env)"');
          const translated = translateRule(written, effect, { file, scope, home });
          const binds = trusted || effect !== 'allow' || translated.length === 0;
          if (binds) rules.push(...translated.map((rule) => ({ ...rule, written })));
          note(name, binds ? 'in-effect' : 'needs-trust');
        } catch (error) {
          note(name, error instanceof Unsupported ? 'unsupported' : 'broken', messageOf(error));
        }
      }
    }
  }
  return { rules, items };
}

/** Reach it with `host.use(openPermissions)`. */
export function openPermissions(host: Host) {
  const settingsOf = host.use(openClaudeSettings);
  const home = realPath(homedir());
  const parsed = oncePer((files: readonly ClaudeSettings[]) => readRules(files, home));
  // Looking at the files would cost more than the rest of a quick call, so it is done once a turn, and once a second.
  const recent = new LRUCache<string, WorkspaceRule[]>({
    max: MAX_WORKSPACES,
    ttl: 1000,
    ttlResolution: 0,
    memoMethod: (project) => parsed(settingsOf(project)).rules,
  });
  const rulesOf = (project: string): WorkspaceRule[] => recent.memo(project);

  const rulesFor = ({ project, allows }: Scope): WorkspaceRule[] =>
    allows ? [...rulesOf(project), ...allows.map((rule) => ({ ...rule, written: rule.pattern }))] : rulesOf(project);

  function judge(action: Action, scope: Scope, remembered: readonly Rule[], rules: WorkspaceRule[]): Ruling {
    // An operator must not get past the sandbox on what an owner allowed for their own work.
    const countsFrom = (person = OWNER.name): boolean =>
      scope.privateTo === OWNER.name || scope.privateTo === person || !liftsSandbox({ ...action, tool: '' });
    const kept = (host.settings().approvals[scope.project] ?? [])
      .filter(({ by }) => countsFrom(by))
      .map(({ kind, pattern }): Rule => ({ kind, pattern, effect: 'allow' }));
    const binding = countsFrom() ? rules : rules.filter(({ effect }) => effect !== 'allow');
    return permit(action, scope, [...remembered, ...kept], binding);
  }

  return {
    rulesOf,
    forget: (project: string): void => void recent.delete(project),
    itemsOf: (workspace: string): SetUpItem[] => parsed(settingsOf(workspace, true)).items,

    permit(action: Action, scope: Scope, remembered: readonly Rule[]): Ruling {
      // `WebFetch` allows a host for the web tools, and not for commands.
      const rules = rulesFor(scope).filter(({ kind, effect }) => kind !== 'host' || effect !== 'allow');
      return judge(action, scope, remembered, rules);
    },

    permitWebTool: (action: Action, scope: Scope, remembered: readonly Rule[]): Ruling =>
      judge(action, scope, remembered, rulesFor(scope)),

    /** Those of some roles or skills that rules deny to an agent, which is then not told of them. */
    deniedAmong(kind: 'role' | 'skill', names: readonly string[], scope: Scope): string[] {
      const rules = rulesOf(scope.project).filter((rule) => rule.kind === kind);
      return names.filter((target) => permit({ kind, target }, scope, [], rules).effect === 'deny');
    },

    /** What the role's and the workspace's rules say to reading each file. */
    readPermissionOf(
      scope: Pick<Scope, 'project'> & { setup: Pick<Scope['setup'], 'rules'> },
    ): (name: string) => Ruling['effect'] {
      const rules = rulesOf(scope.project).filter(({ kind, effect }) => kind === 'read' && effect !== 'allow');
      if (rules.length === 0 && !scope.setup.rules?.some(({ kind }) => kind === 'read')) return () => 'allow';
      return (target) => permit({ kind: 'read', target }, { ...scope, permissions: 'workspace' }, [], rules).effect;
    },
  };
}

export function createPermissionRules(host: Host): Feature {
  const { rulesOf, itemsOf, forget } = host.use(openPermissions);
  return {
    setUp: itemsOf,

    equip({ project }) {
      forget(project);
      return {};
    },

    // Some tools, such as web_search, have no action for permissions to judge until a rule names the tool itself.
    async aroundPrepare({ tool, scope }, next) {
      const prepared = await next();
      const isNamed = ({ kind, pattern }: Rule) => kind === 'mcp' && pattern === tool.name;
      if (prepared.action || !rulesOf(scope.project).some(isNamed)) return prepared;
      return { ...prepared, action: { kind: 'mcp', target: tool.name, harmless: true } };
    },
  };
}
