import {
  AppWindow,
  ArrowRightLeft,
  BookOpen,
  Brain,
  CalendarClock,
  CircleHelp,
  ClipboardList,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  Globe,
  Library,
  Lightbulb,
  type LucideIcon,
  MessageSquare,
  Plug,
  Reply,
  Scale,
  Search,
  Shapes,
  Square,
  SquareTerminal,
  UserPlus,
  Users,
  Workflow,
  Wrench,
} from 'lucide-react';
import { subjectOf } from '../../shared/state/call-subject.ts';
import { headline } from '../../shared/util/text.ts';

export interface AnyCall {
  tool: string;
  arguments: string;
}

const TOOLS = new Map<string, [icon: LucideIcon, verb: string, subject: string]>([
  ['read_file', [FileText, 'Read', 'path']],
  ['write_file', [FilePlus, 'Write', 'path']],
  ['edit_file', [FilePen, 'Edit', 'path']],
  ['list_files', [FolderSearch, 'List', 'pattern']],
  ['search_files', [Search, 'Search', 'pattern']],
  ['run_command', [SquareTerminal, 'Run', 'command']],
  ['web_fetch', [Globe, 'Fetch', 'url']],
  ['web_search', [Globe, 'Search the web', 'query']],
  ['assign', [UserPlus, 'Assign', 'to']],
  ['ask', [CircleHelp, 'Ask', 'to']],
  ['answer', [Reply, 'Answer', 'to']],
  ['tell', [MessageSquare, 'Tell', 'to']],
  ['stop_member', [Square, 'Stop', 'member']],
  ['propose', [Shapes, 'Propose', 'kind']],
  ['find_roles', [Search, 'Find roles', 'query']],
  ['find_skills', [Search, 'Find skills', 'query']],
  ['activate_skill', [BookOpen, 'Read the skill', 'name']],
  ['search_knowledge', [Library, 'Search knowledge', 'query']],
  ['remember', [Brain, 'Remember', 'text']],
  ['recall', [Brain, 'Recall', 'query']],
  ['record_finding', [Lightbulb, 'Record', 'title']],
  ['manage_commands', [SquareTerminal, 'Commands', 'action']],
  ['schedule', [CalendarClock, 'Schedule', 'name']],
  ['submit_plan', [ClipboardList, 'Submit a plan', '']],
  ['handoff', [ArrowRightLeft, 'Hand off', 'to']],
  ['start_workflow', [Workflow, 'Start the workflow', 'name']],
  ['report_stage', [Workflow, 'Report the stage', '']],
  ['verdict', [Scale, 'Give a verdict', '']],
  ['team_status', [Users, 'Check the team', 'member']],
]);

/** A model may write anything as its arguments. What is no JSON object is shown as it was written. */
export function argumentsOf(call: AnyCall): Record<string, unknown> {
  try {
    const value = JSON.parse(call.arguments);
    if (value && typeof value === 'object' && !Array.isArray(value)) return value;
  } catch {}
  return call.arguments ? { arguments: call.arguments } : {};
}

/** A call in a few words, such as "Edit" and "src/cart.js". */
export function describeCall(call: AnyCall): { icon: LucideIcon; verb: string; subject: string } {
  const all = argumentsOf(call);
  const words = (...values: unknown[]) => headline(values.filter((value) => typeof value === 'string').join(' '), 200);
  if (call.tool === 'browser') return { icon: AppWindow, verb: 'Browser', subject: words(...Object.values(all)) };
  const [, server, tool] = call.tool.match(/^mcp__(.+?)__(.+)$/) ?? [];
  if (server) return { icon: Plug, verb: headline(server, 40), subject: words(tool) };
  const [icon, verb, field] = TOOLS.get(call.tool) ?? [Wrench, headline(call.tool, 40), ''];
  return { icon, verb, subject: words(field ? all[field] : subjectOf(call)) };
}
