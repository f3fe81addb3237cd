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
import { argumentsOf } from '../../shared/state/call-subject.ts';
import { callWords } from '../../shared/transcript/call-words.ts';

export interface AnyCall {
  tool: string;
  arguments: string;
}

const ICONS = new Map<string, LucideIcon>([
  ['read_file', FileText],
  ['write_file', FilePlus],
  ['edit_file', FilePen],
  ['list_files', FolderSearch],
  ['search_files', Search],
  ['run_command', SquareTerminal],
  ['web_fetch', Globe],
  ['web_search', Globe],
  ['assign', UserPlus],
  ['ask', CircleHelp],
  ['answer', Reply],
  ['tell', MessageSquare],
  ['stop_member', Square],
  ['propose', Shapes],
  ['find_roles', Search],
  ['find_skills', Search],
  ['activate_skill', BookOpen],
  ['search_knowledge', Library],
  ['remember', Brain],
  ['recall', Brain],
  ['record_finding', Lightbulb],
  ['manage_commands', SquareTerminal],
  ['schedule', CalendarClock],
  ['submit_plan', ClipboardList],
  ['handoff', ArrowRightLeft],
  ['start_workflow', Workflow],
  ['report_stage', Workflow],
  ['verdict', Scale],
  ['team_status', Users],
  ['browser', AppWindow],
]);

/** A model may write anything as its arguments. What is no JSON object is shown as it was written. */
export const shownArguments = (call: AnyCall): Record<string, unknown> =>
  argumentsOf(call) ?? (call.arguments ? { arguments: call.arguments } : {});

export function describeCall(call: AnyCall): { icon: LucideIcon; verb: string; subject: string } {
  return { icon: ICONS.get(call.tool) ?? (call.tool.startsWith('mcp__') ? Plug : Wrench), ...callWords(call) };
}
