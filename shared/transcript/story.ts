// Which rows tell the whole team's story, and in what order.
import { LEADER } from '../protocol/names.ts';
import { isLastAttempt, type RoundCall, type RoundRow, type Row } from './rows.ts';

const TOLD_TOOLS = ['assign', 'ask', 'answer', 'tell', 'report_stage', 'verdict'];

/** A call that sends mail, a report or a verdict is told by the row of that, unless it went wrong. */
export const ownCalls = (row: RoundRow): RoundCall[] =>
  row.calls.filter(({ tool, status }) => !TOLD_TOOLS.includes(tool) || !['pending', 'running', 'ok'].includes(status));

export const isMemberRound = (row: Row): boolean => row.type === 'round' && row.agent !== LEADER;

function isTold(row: Row): boolean {
  if (row.type !== 'round') return true;
  if (!row.end) return row.agent === LEADER;
  if (isLastAttempt(row)) return false;
  return Boolean(row.text.trim() || row.reasoning || row.warning) || row.calls.length === 0 || ownCalls(row).length > 0;
}

function placeOf(row: Row): number {
  if (row.type !== 'round' || !isMemberRound(row)) return row.seq;
  // Its words were written before the message that cut them off.
  if (row.interruptedBy) return row.interruptedBy - 0.5;
  return row.end?.seq ?? row.seq;
}

/** The whole team's rows. A member's round joins them when it ends, at the end, so that nothing above it moves. */
export const storyOf = (rows: Row[]): Row[] => rows.filter(isTold).sort((a, b) => placeOf(a) - placeOf(b));
