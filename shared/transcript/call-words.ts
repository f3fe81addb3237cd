import type { Call } from '../protocol/records.ts';
import { argumentsOf, subjectOf } from '../state/call-subject.ts';
import { headline } from '../util/text.ts';

const TOOLS = new Map<string, [verb: string, subject: string]>([
  ['read_file', ['Read', 'path']],
  ['write_file', ['Write', 'path']],
  ['edit_file', ['Edit', 'path']],
  ['list_files', ['List', 'pattern']],
  ['search_files', ['Search', 'pattern']],
  ['run_command', ['Run', 'command']],
  ['web_fetch', ['Fetch', 'url']],
  ['web_search', ['Search the web', 'query']],
  ['assign', ['Assign', 'to']],
  ['ask', ['Ask', 'to']],
  ['answer', ['Answer', 'to']],
  ['tell', ['Tell', 'to']],
  ['stop_member', ['Stop', 'member']],
  ['propose', ['Propose', 'kind']],
  ['find_roles', ['Find roles', 'query']],
  ['find_skills', ['Find skills', 'query']],
  ['activate_skill', ['Read the skill', 'name']],
  ['search_knowledge', ['Search knowledge', 'query']],
  ['remember', ['Remember', 'text']],
  ['recall', ['Recall', 'query']],
  ['record_finding', ['Record', 'title']],
  ['manage_commands', ['Commands', 'action']],
  ['schedule', ['Schedule', 'name']],
  ['submit_plan', ['Submit a plan', '']],
  ['handoff', ['Hand off', 'to']],
  ['start_workflow', ['Start the workflow', 'name']],
  ['report_stage', ['Report the stage', '']],
  ['verdict', ['Give a verdict', '']],
  ['team_status', ['Check the team', 'member']],
]);

/** A call in a few words, such as "Edit" and "src/cart.js". */
export function callWords(call: Pick<Call, 'tool' | 'arguments'>): { verb: string; subject: string } {
  const all = argumentsOf(call) ?? {};
  const words = (...values: unknown[]) => headline(values.filter((value) => typeof value === 'string').join(' '), 200);
  if (call.tool === 'browser') return { verb: 'Browser', subject: words(...Object.values(all)) };
  const [, server, tool] = call.tool.match(/^mcp__(.+?)__(.+)$/) ?? [];
  if (server) return { verb: headline(server, 40), subject: words(tool) };
  const [verb, field] = TOOLS.get(call.tool) ?? [headline(call.tool, 40), ''];
  return { verb, subject: words(field ? all[field] : subjectOf(call)) };
}
