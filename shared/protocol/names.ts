/** The conversation's first agent, whatever its role. */
export const LEADER = 'leader';
export const USER = 'user';
export const SYSTEM = 'system';
/** The sender of data that nobody in the conversation wrote, such as a webhook's payload. */
export const OUTSIDE = 'outside';

export const LEADER_ROLE = 'team-leader';

/** The server itself starts these, and obeys their verdicts. Any other reviewer is an ordinary member. */
export const GATE_REVIEWERS = ['approval-reviewer', 'goal-reviewer', 'workflow-reviewer'];

/** The tools that a role's `tools` can grant. The team's own tools follow from an agent's place in it. */
export const WORK_TOOLS = [
  'read_file',
  'write_file',
  'edit_file',
  'list_files',
  'search_files',
  'run_command',
  'web_fetch',
  'web_search',
  'browser',
] as const;
export const TEAM_TOOLS: readonly string[] = [
  'assign',
  'stop_member',
  'ask',
  'answer',
  'tell',
  'team_status',
  'submit_plan',
  'handoff',
  'start_workflow',
  'report_stage',
  'verdict',
];
export const RECORD_FINDING = 'record_finding';
export const RECALL = 'recall';
export type WorkToolName = (typeof WORK_TOOLS)[number];

export const PERMISSION_MODES = ['readonly', 'ask', 'workspace', 'auto', 'unrestricted'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export const stricterMode = (mode: PermissionMode, other = mode): PermissionMode =>
  PERMISSION_MODES.indexOf(other) < PERMISSION_MODES.indexOf(mode) ? other : mode;

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
export const isAgentName = (name: string): boolean => ![USER, SYSTEM, OUTSIDE].includes(name);

/** The kinds of thing in a workspace's set-up, as people are told of them. */
export const SET_UP_NOUNS = {
  instructions: 'instructions',
  permission: 'permission rules',
  hook: 'hooks',
  command: 'commands',
  plugin: 'plugins',
  role: 'roles',
  skill: 'skills',
  workflow: 'workflows',
  mcp: 'MCP servers',
  memory: 'memory',
  setting: 'settings',
};
