// Blocks and the live team, as rows for a window of some width.
import { LEADER } from '../../../../shared/protocol/names.ts';
import type { AgentStatus } from '../../../../shared/protocol/records.ts';
import { childrenOf, waitsOn } from '../../../../shared/state/team-queries.ts';
import type { Agent } from '../../../../shared/state/team-state.ts';
import { screenText } from '../../../../shared/transcript/screen-text.ts';
import { secondsUntil } from '../../../../shared/util/clock.ts';
import { type Block, callTitle } from './blocks.ts';
import type { Feed } from './feed.ts';
import { markdownRows } from './markdown.ts';
import { dim, firstLines, nameOf, paint, safeLine } from './style.ts';
import { hang, wrap } from './wrap.ts';

const MARGIN = 2;

export function blockRows({ mark, lines, markdown, most = Number.POSITIVE_INFINITY }: Block, width: number): string[] {
  const words = markdown ? firstLines(markdownRows(markdown, width - MARGIN), most) : [];
  return hang(`${mark} `, [...lines.flatMap((line) => wrap(line, width - MARGIN)), ...words]);
}

/** The end of what the leader is writing. */
export function draftRows({ state, drafts }: Feed, width: number, height: number): string[] {
  const round = state.agents[0]?.round;
  const text = round && !round.summary && drafts.get(round.number)?.text;
  if (!text || height < 2) return [];
  // Only the paragraphs that can be seen are laid out, so that a long reply costs no more to draw than a short one.
  const start = Math.max(text.lastIndexOf('\n\n', text.length - width * height), text.length - 2 * width * height, 0);
  const isInCode = (text.slice(0, start).match(/^```/gm)?.length ?? 0) % 2 === 1;
  const markdown = (isInCode ? '```\n' : '') + text.slice(start);
  return ['', ...blockRows({ mark: '●', lines: [], markdown }, width).slice(1 - height)];
}

const COLOURS = {
  working: 'green',
  waiting: 'yellow',
  queued: 'blue',
  failed: 'red',
  idle: 'gray',
  dismissed: 'gray',
} as const satisfies Record<AgentStatus, string>;

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_MS = 120;

const endOf = (text: string): string => dim(safeLine([...text.slice(-120)].slice(-60).join('')));

function activityOf({ state, drafts, outputs }: Feed, agent: Agent): string {
  const seconds = agent.retryAt ? secondsUntil(agent.retryAt) : 0;
  if (seconds > 0) return `trying the model again in ${seconds} s`;
  const awaited = agent.state === 'waiting' ? waitsOn(state, agent).join(', ') : '';
  if (awaited) return `on ${safeLine(awaited)}`;
  const [call] = agent.calls;
  if (call) {
    const lastLine = screenText(outputs.get(call.call) ?? '')
      .split('\n')
      .at(-1);
    return `${callTitle(call)} ${dim(safeLine(lastLine ?? ''))}`;
  }
  if (agent.round?.summary) return 'condensing its history';
  const { text, reasoning, tool } = drafts.get(agent.round?.number ?? -1) ?? {};
  // The leader's words are shown whole, above the team.
  const words = text && agent.name === LEADER ? '' : (agent.failure ?? text ?? reasoning ?? '');
  return `${endOf(words)} ${tool ? dim(`(writing a call, ${tool.length} characters)`) : ''}`.trim();
}

function agentRow(feed: Feed, agent: Agent): string {
  const isWorking = agent.state === 'working';
  const mark = isWorking ? SPINNER.charAt(Math.floor(Date.now() / SPINNER_MS) % SPINNER.length) : '·';
  const seconds = Math.floor((Date.now() - agent.since) / 1000);
  const status = paint(COLOURS[agent.state], agent.state) + (isWorking && seconds > 0 ? dim(` ${seconds} s`) : '');
  return `${paint(COLOURS[agent.state], mark)} ${nameOf(agent.name)} ${status} ${activityOf(feed, agent)}`.trimEnd();
}

export const isAtWork = ({ state }: Feed): boolean => state.state === 'working' || state.state === 'needs_user';

/** The tree of those who are busy, while the team is at work. */
export function teamRows(feed: Feed, height: number): string[] {
  const [leader] = feed.state.agents;
  const isBusy = (agent: Agent): boolean => agent.state !== 'idle' || childrenOf(feed.state, agent).some(isBusy);
  function branch(agent: Agent, stem: string, indent: string): string[] {
    const children = childrenOf(feed.state, agent).filter(isBusy);
    const below = children.flatMap((child, index) =>
      index === children.length - 1
        ? branch(child, `${indent}└─ `, `${indent}   `)
        : branch(child, `${indent}├─ `, `${indent}│  `),
    );
    return [dim(stem) + agentRow(feed, agent), ...below];
  }
  return leader && isAtWork(feed) && height > 1 ? ['', ...firstLines(branch(leader, '', ''), height - 1)] : [];
}
