import {
  CircleHelp,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  type LucideIcon,
  MessageSquare,
  Reply,
  Search,
  Square,
  SquareTerminal,
  UserPlus,
  Users,
  Wrench,
} from 'lucide-react';
import { headline } from '../../shared/text.ts';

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
  ['assign', [UserPlus, 'Assign', 'to']],
  ['ask', [CircleHelp, 'Ask', 'to']],
  ['answer', [Reply, 'Answer', 'to']],
  ['tell', [MessageSquare, 'Tell', 'to']],
  ['stop_member', [Square, 'Stop', 'member']],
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
  const [icon, verb, field] = TOOLS.get(call.tool) ?? [Wrench, headline(call.tool, 40), ''];
  const subject = argumentsOf(call)[field];
  return { icon, verb, subject: typeof subject === 'string' ? headline(subject, 200) : '' };
}
