import { styleText } from 'node:util';
import type { TeamEvent } from '../../../shared/protocol/events.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { AgentStatus } from '../../../shared/protocol/records.ts';
import { emptyState } from '../../../shared/state/apply-event.ts';
import { subjectOf } from '../../../shared/state/call-subject.ts';
import { childrenOf, waitsOn } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import { logLine } from '../../../shared/transcript/log-line.ts';
import { secondsUntil } from '../../../shared/util/clock.ts';
import { printable } from '../../../shared/util/printable.ts';
import { headline } from '../../../shared/util/text.ts';

const COLOURS = {
  working: 'green',
  waiting: 'yellow',
  queued: 'blue',
  failed: 'red',
  idle: 'gray',
  dismissed: 'gray',
} as const satisfies Record<AgentStatus, string>;
const FRAME_MS = 80;

/** Progress on stderr: a log of what happened and, below it on a terminal, the live tree of agents. */
export class AgentTree {
  /** The end of what each agent is writing. */
  private readonly tails = new Map<string, string>();
  private readonly live = process.stderr.isTTY;
  private shownLines = 0;
  private timer?: NodeJS.Timeout;
  /** Moves a countdown on while no event comes. */
  private tick?: NodeJS.Timeout;
  /** While a person types, the screen is theirs and lines wait here. */
  private held?: string[];
  private state = emptyState();

  onFrame(frame: FeedFrame, state: TeamState): void {
    this.state = state;
    if (frame.type === 'delta' && frame.channel !== 'tool') this.onDelta(frame.agent, frame.offset, frame.text);
    if (frame.type === 'event') this.onEvent(frame.event);
  }

  log(line: string): void {
    if (this.held) this.held.push(line);
    else this.print([line]);
    this.drawSoon();
  }

  private onDelta(agent: string, offset: number, text: string): void {
    this.tails.set(agent, ((offset > 0 ? this.tails.get(agent) : '') + text).slice(-60));
    // The first words of a reply are what the user is waiting for.
    if (offset === 0 && agent === LEADER) this.draw();
    else this.drawSoon();
  }

  private onEvent(event: TeamEvent): void {
    if (event.type === 'round.finished') this.tails.delete(event.agent);
    const line = logLine(event, this.live);
    if (line) this.log(line);
    else this.drawSoon();
  }

  hold(): void {
    this.erase();
    this.held ??= [];
  }

  release(): void {
    this.print(this.held ?? []);
    this.held = undefined;
    this.drawSoon();
  }

  /** Leaves the last tree on the screen. */
  finish(): void {
    this.release();
    this.draw();
    this.held = [];
  }

  private print(lines: string[]): void {
    this.erase();
    for (const line of lines) process.stderr.write(`${printable(line)}\n`);
  }

  private drawSoon(): void {
    if (this.live) this.timer ??= setTimeout(() => this.draw(), FRAME_MS);
  }

  private draw(): void {
    clearTimeout(this.timer);
    clearTimeout(this.tick);
    this.timer = undefined;
    const [leader] = this.state.agents;
    if (!this.live || this.held || !leader) return;
    const lines = this.branch(leader, '', '').slice(0, Math.max((process.stderr.rows || 24) - 1, 1));
    this.erase();
    // With wrapping off, a line is one row however wide its characters are.
    process.stderr.write(`\x1b[?7l${lines.join('\n')}\x1b[?7h\n`);
    this.shownLines = lines.length;
    if (this.state.agents.some((agent) => this.secondsToRetry(agent) > 0))
      this.tick = setTimeout(() => this.draw(), 1000).unref();
  }

  private erase(): void {
    if (this.shownLines > 0) process.stderr.write(`\x1b[${this.shownLines}F\x1b[J`);
    this.shownLines = 0;
  }

  private secondsToRetry({ retryAt }: Agent): number {
    return retryAt && !this.state.paused ? secondsUntil(retryAt) : 0;
  }

  private activityOf(agent: Agent): string | undefined {
    const seconds = this.secondsToRetry(agent);
    if (seconds > 0) return `trying the model again in ${seconds} s`;
    const awaited = agent.state === 'waiting' ? waitsOn(this.state, agent).join(', ') : '';
    if (awaited) return `on ${awaited}`;
    const [call] = agent.calls;
    return call ? `${call.tool} ${subjectOf(call)}` : (agent.failure ?? this.tails.get(agent.name));
  }

  private branch(agent: Agent, stem: string, indent: string): string[] {
    const action = this.activityOf(agent);
    const paint = (colour: Parameters<typeof styleText>[0], text: string): string =>
      styleText(colour, text, { stream: process.stderr });
    const line = `${stem}${printable(agent.name)} ${paint(COLOURS[agent.state], agent.state)} ${paint('dim', printable(headline(action ?? '', 120)))}`;
    const children = childrenOf(this.state, agent).flatMap((child, index, all) =>
      index === all.length - 1
        ? this.branch(child, `${indent}└─ `, `${indent}   `)
        : this.branch(child, `${indent}├─ `, `${indent}│  `),
    );
    return [line, ...children];
  }
}
