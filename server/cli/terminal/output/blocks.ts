// The transcript's rows as blocks of text. A block is printed once and never changes.
import { describeApproval } from '../../../../shared/client/attendant.ts';
import { LEADER, SYSTEM, USER } from '../../../../shared/protocol/names.ts';
import { OWNER } from '../../../../shared/protocol/people.ts';
import type { Approval, Call, Mail } from '../../../../shared/protocol/records.ts';
import { argumentsOf } from '../../../../shared/state/call-subject.ts';
import { callWords } from '../../../../shared/transcript/call-words.ts';
import {
  type NoticeRow,
  noticeTitle,
  type RoundCall,
  type RoundRow,
  withActor,
} from '../../../../shared/transcript/rows.ts';
import { screenText } from '../../../../shared/transcript/screen-text.ts';
import { secondsUntil } from '../../../../shared/util/clock.ts';
import { clip } from '../../../../shared/util/text.ts';
import { unifiedDiff } from '../../../workspace/files/unified-diff.ts';
import { diffLines, dim, firstLines, lastLines, nameOf, paint, safe, safeLine } from './style.ts';

/** `mark` and `lines` are safe and styled. */
export interface Block {
  /** One character in the margin. */
  mark: string;
  lines: string[];
  /** An agent's words as it wrote them, which follow the lines. */
  markdown?: string;
  /** The most rows that those words may take. */
  most?: number;
  /** It follows another such block with no blank line between. */
  tight?: boolean;
  /** It is the leader's last word in a turn. */
  isAnswer?: boolean;
}

/** What agents say to each other is cut to this many rows. The page has the rest. */
const ASIDE_ROWS = 6;
const OUTPUT_LINES = 5;
const DIFF_LINES = 14;
const LINE_LENGTH = 300;

const linesOf = (text = ''): string[] => (text.trim() ? safe(text.trimEnd()).split('\n') : []);
const shortened = (text: string): string => text.replace(/.+/g, (line) => clip(line, LINE_LENGTH));

export const note = (text: string): Block => ({ mark: dim('·'), lines: linesOf(text).map(dim) });
export const warning = (text: string): Block => ({ mark: paint('yellow', '!'), lines: linesOf(text) });

export function callTitle(call: Pick<Call, 'tool' | 'arguments'>): string {
  const { verb, subject } = callWords(call);
  return `${paint('bold', safe(verb))} ${safe(subject)}`.trimEnd();
}

/** A terminal holds the first owner's token, so any other person is somebody else. */
export const otherPerson = ({ person }: { person?: string }): string | undefined =>
  person === OWNER.name ? undefined : person;

const addressOf = ({ from, to, kind }: Mail): string => `${nameOf(from)} → ${nameOf(to)} ${dim(`(${kind})`)}`;

export function mailBlock(mail: Mail): Block {
  const { from, to, kind, text, remarks = [], attachments = [] } = mail;
  const extras = [...remarks, ...attachments].flatMap(linesOf).map(dim);
  if (from === USER) {
    const said = linesOf(to === LEADER || to === SYSTEM ? text : `@${to} ${text}`).map((line) => paint('bold', line));
    const sender = otherPerson(mail);
    return {
      mark: paint('cyan', '>'),
      lines: [...(sender ? [nameOf(sender)] : []), ...firstLines(said, 20), ...extras],
    };
  }
  const mark = kind === 'failure' ? paint('red', '✗') : to === USER && kind === 'question' ? paint('yellow', '?') : '●';
  return { mark, lines: [addressOf(mail), ...extras], markdown: text, most: to === USER ? undefined : ASIDE_ROWS };
}

/** What an agent said in a round, and what went wrong with it. */
export function roundBlocks({ agent, text, status, sent, calls, error, retryAt, ...round }: RoundRow): Block[] {
  const blocks: Block[] = [];
  const [mail] = sent;
  if (text.trim() && agent === LEADER) blocks.push({ mark: '●', lines: [], markdown: text, isAnswer: !calls[0] });
  else if (mail) blocks.push(mailBlock({ ...mail, text }));
  else if (text.trim()) blocks.push({ mark: '●', lines: [nameOf(agent)], markdown: text, most: ASIDE_ROWS });
  if (status === 'interrupted' && text.trim()) blocks.push(note(`${agent} was interrupted`));
  if (retryAt) blocks.push(warning(`${agent} will try again in ${secondsUntil(retryAt)} s: ${error ?? ''}`));
  if (round.warning) blocks.push(warning(`${agent}: ${round.warning}`));
  return blocks;
}

function changeOf(call: RoundCall): string[] {
  const { old_text: before = '', new_text, content } = argumentsOf(call) ?? {};
  const after = new_text ?? content;
  if (typeof before !== 'string' || typeof after !== 'string') return [];
  const asLines = (text: string): string => text && shortened(text.replace(/\n?$/, '\n'));
  // The first line would number the hunk within the edit, not within the file.
  return firstLines(diffLines(unifiedDiff('', asLines(before), asLines(after), 2)).slice(1), DIFF_LINES);
}

function detailOf(call: RoundCall): string[] {
  const { tool, status, output = '', approval } = call;
  const printed = (): string[] => linesOf(shortened(screenText(output))).map(dim);
  if (tool === 'run_command') return lastLines(printed(), OUTPUT_LINES);
  if (status !== 'ok') return firstLines(printed(), OUTPUT_LINES);
  const wasShown = approval?.person !== undefined;
  return (tool === 'edit_file' || tool === 'write_file') && !wasShown ? changeOf(call) : [];
}

/** A call that has ended. */
export function callBlock(agent: string, call: RoundCall): Block {
  const isOk = call.status === 'ok';
  const title = [agent !== LEADER && nameOf(agent), callTitle(call), !isOk && paint('red', `(${call.status})`)];
  return {
    mark: isOk ? paint('green', '✓') : paint('red', '✗'),
    lines: [title.filter(Boolean).join(' '), ...detailOf(call).map((line) => `  ${line}`)],
    tight: true,
  };
}

/** A terminal cannot fold text away. So a summary is left out, and so is a reason that the next mail gives again. */
function shownDetail({ kind, subject, detail = '' }: NoticeRow): string {
  if (kind === 'compacted' || kind === 'returned') return '';
  const sendsBack = kind === 'hook blocked' && subject?.endsWith('Stop');
  // The last line names the hook.
  return sendsBack ? detail.slice(detail.lastIndexOf('\n') + 1) : detail;
}

export function noticeBlock(row: NoticeRow): Block {
  const isPause = row.kind === 'paused';
  const actor = otherPerson(row) ?? 'You';
  const detail = linesOf(withActor(shownDetail(row), actor));
  return {
    mark: isPause ? paint('yellow', '!') : dim('·'),
    lines: [
      safeLine(withActor(noticeTitle(row), actor)),
      ...(isPause ? detail : firstLines(detail, ASIDE_ROWS).map(dim)),
    ],
  };
}

/** All that a person decides on. Nothing of it is left out. */
export function approvalBlock(approval: Approval): Block {
  const { agent, tool, target, diff, reason, caution } = approval;
  const lines = diff
    ? [safe(`${agent} wants to use ${tool} on ${target}:`), ...diffLines(diff), ...linesOf(reason)]
    : linesOf(describeApproval(approval));
  return { mark: paint('yellow', '?'), lines: [...lines, ...linesOf(caution).map((line) => paint('yellow', line))] };
}

/** A block for a log or a pipe, where nothing is wrapped. */
export function plainLines({ mark, lines, markdown, most = Number.POSITIVE_INFINITY }: Block): string[] {
  return [...lines, ...firstLines(linesOf(markdown), most)].map((line, index) => `${index ? ' ' : mark} ${line}`);
}
