// Calls and approvals, as editors show them.
import { resolve } from 'node:path';
import type {
  PermissionOption,
  RequestPermissionRequest,
  ToolCall,
  ToolCallContent,
  ToolCallStatus,
  ToolKind,
} from '@agentclientprotocol/sdk';
import { describeApproval } from '../../../shared/client/attendant.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { Approval, Call } from '../../../shared/protocol/records.ts';
import { argumentsOf, subjectOf } from '../../../shared/state/call-subject.ts';
import { fenced } from '../../../shared/transcript/markdown-text.ts';
import type { RoundCall } from '../../../shared/transcript/rows.ts';
import { screenText } from '../../../shared/transcript/screen-text.ts';
import { printable } from '../../../shared/util/printable.ts';
import { headline } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { jsdiff } from '../../workspace/files/unified-diff.ts';

const KINDS = new Map<string, ToolKind>([
  ['read_file', 'read'],
  ['write_file', 'edit'],
  ['edit_file', 'edit'],
  ['list_files', 'search'],
  ['search_files', 'search'],
  ['search_knowledge', 'search'],
  ['run_command', 'execute'],
  ['web_fetch', 'fetch'],
  ['web_search', 'fetch'],
  ['browser', 'fetch'],
  ['submit_plan', 'think'],
]);

const STATUSES: Partial<Record<RoundCall['status'], ToolCallStatus>> = {
  pending: 'pending',
  running: 'in_progress',
  ok: 'completed',
};

/** Editors read text as Markdown, and what a tool printed must stay as it is. */
export const verbatim = (text: string): ToolCallContent => ({
  type: 'content',
  content: { type: 'text', text: fenced(text) },
});

function describe(agent: string, call: Pick<Call, 'tool' | 'arguments'>, cwd: string) {
  const rawInput = argumentsOf(call);
  const kind = KINDS.get(call.tool) ?? 'other';
  const action = `${call.tool} ${headline(subjectOf(call), 200)}`.trim();
  const path = rawInput?.path;
  const isOnFile = (kind === 'read' || kind === 'edit') && typeof path === 'string';
  return {
    title: printable(agent === LEADER ? action : `${agent}: ${action}`),
    kind,
    rawInput,
    locations: isOnFile ? [{ path: resolve(cwd, path) }] : [],
  };
}

export function toolCallOf(agent: string, call: RoundCall, cwd: string): ToolCall {
  const described = describe(agent, call, cwd);
  const status = STATUSES[call.status] ?? 'failed';
  const content: ToolCallContent[] = [];
  const [file] = described.locations;
  const { old_text: before, new_text: after, content: whole } = described.rawInput ?? {};
  const newText = after ?? whole;
  if (file && described.kind === 'edit' && typeof newText === 'string' && status !== 'failed')
    content.push({ type: 'diff', path: file.path, oldText: typeof before === 'string' ? before : null, newText });
  if (call.output) content.push(verbatim(described.kind === 'execute' ? screenText(call.output) : call.output));
  for (const { mediaType: mimeType, data } of call.images ?? [])
    content.push({ type: 'content', content: { type: 'image', mimeType, data } });
  return { toolCallId: call.call, ...described, status, content };
}

/** Each hunk of a unified diff, as its text before and after. */
function diffsOf(patch: string, path: string): ToolCallContent[] {
  const without = (mark: string, lines: string[]): string =>
    lines.flatMap((line) => (line.startsWith(mark) || line.startsWith('\\') ? [] : `${line.slice(1)}\n`)).join('');
  return jsdiff()
    .parsePatch(patch)
    .flatMap(({ hunks }) => hunks)
    .map(({ lines }) => ({ type: 'diff', path, oldText: without('+', lines), newText: without('-', lines) }));
}

/** The id of each option is its kind. */
export function permissionRequest(approval: Approval, cwd: string): Omit<RequestPermissionRequest, 'sessionId'> {
  const { agent, call, diff, target, reason, remember } = approval;
  // A diff that the server cut short is no longer one that can be parsed, so it is shown as text.
  const diffs = (diff && unlessFails(() => diffsOf(diff, resolve(cwd, target)))) || [];
  const content = [...diffs, verbatim(printable(diffs.length > 0 ? reason : describeApproval(approval)))];
  const patterns = printable(remember.map(({ pattern }) => pattern).join(', '));
  const option = (kind: PermissionOption['kind'], name: string): PermissionOption => ({ optionId: kind, kind, name });
  return {
    toolCall: { toolCallId: call ?? approval.approval, ...describe(agent, approval, cwd), content },
    options: [
      option('allow_once', 'Allow'),
      ...(remember.length > 0 ? [option('allow_always', `Allow ${patterns} for this conversation`)] : []),
      option('reject_once', 'Refuse'),
    ],
  };
}
