import type { Entry } from '../../shared/protocol/events.ts';
import { SYSTEM, USER } from '../../shared/protocol/names.ts';
import type { AgentStatus, Call, Mail } from '../../shared/protocol/records.ts';
import type { Agent } from '../../shared/state/team-state.ts';
import { headline } from '../../shared/util/text.ts';
import { describeCall } from '../calls/describe.ts';

/** `from` and `to` are places on the chart, and `began` and `ended` times. */
export interface Span {
  kind: 'model' | 'tool' | 'waiting';
  label: string;
  seq: number;
  from: number;
  to: number;
  began: number;
  ended: number;
}

export interface Chart {
  /** By agent. The user's lane has only the ends of arrows. */
  lanes: Map<string, Span[]>;
  arrows: { seq: number; place: number; mail: Mail }[];
  /** Where a stretch in which nobody worked was cut out. */
  breaks: number[];
  /** The time at the place of each entry. */
  moments: { place: number; at: number }[];
  length: number;
}

/** A stretch with no work takes no more room than this many milliseconds, so a night's pause hides nothing. */
const LONGEST_LULL = 2000;

const WAITS: Partial<Record<AgentStatus, string>> = { waiting: 'Waiting', queued: 'Queued' };

/** Lays entries out in time. `present` brings what is still going on up to now. */
export function chartOf(entries: Entry[], present?: { now: number; agents: Agent[] }): Chart {
  const chart: Chart = { lanes: new Map([[USER, []]]), arrows: [], breaks: [], moments: [], length: 0 };
  const open = new Map<string, Span>();
  const calls = new Map<string, Call>();
  const [start] = entries;
  if (!start) return chart;
  let clock = start.at;
  const states = new Map<string, AgentStatus>();
  let paused = false;

  const lane = (agent: string): Span[] => chart.lanes.get(agent) ?? (chart.lanes.set(agent, []).get(agent) as Span[]);
  function advance(at: number, down = false): void {
    const passed = Math.max(at - clock, 0);
    const lull = passed > LONGEST_LULL && (down || [...open.values()].every(({ kind }) => kind === 'waiting'));
    if (lull) chart.breaks.push(chart.length + LONGEST_LULL / 2);
    chart.length += lull ? LONGEST_LULL : passed;
    clock += passed;
    chart.moments.push({ place: chart.length, at: clock });
    for (const span of open.values()) Object.assign(span, { to: chart.length, ended: clock });
  }
  function begin(key: string, agent: string, kind: Span['kind'], label: string, seq: number): void {
    const span = { kind, label, seq, from: chart.length, to: chart.length, began: clock, ended: clock };
    open.set(key, span);
    lane(agent).push(span);
  }
  /** Ends the agent's wait, and begins another if it still waits. In a pause, that is all that anyone waits for. */
  function drawWait(agent: string, seq: number): void {
    open.delete(`wait ${agent}`);
    const label = WAITS[states.get(agent) ?? 'idle'];
    if (label) begin(`wait ${agent}`, agent, 'waiting', paused ? 'Paused' : label, seq);
  }
  /** What was under way before the first entry is drawn from the chart's edge. */
  const beganEarlier = (agent: string, kind: Span['kind'], label: string, seq: number) =>
    lane(agent).unshift({ kind, label, seq, from: 0, to: chart.length, began: start.at, ended: clock });

  for (const { seq, at, event } of entries) {
    advance(at, event.type === 'conversation.recovered' || event.type === 'conversation.rewound');
    if (event.type === 'conversation.rewound') {
      open.clear();
      states.clear();
      paused = false;
    }
    if (event.type === 'agent.spawned') lane(event.agent);
    if (event.type === 'round.started') begin(`round ${event.round}`, event.agent, 'model', event.model, seq);
    if (event.type === 'round.finished') {
      if (!open.delete(`round ${event.round}`)) beganEarlier(event.agent, 'model', 'Model', seq);
      for (const call of event.calls) calls.set(call.call, call);
    }
    if (event.type === 'tool.started') {
      const { verb, subject } = describeCall(calls.get(event.call) ?? { tool: event.tool, arguments: '' });
      begin(`call ${event.call}`, event.agent, 'tool', headline(`${verb} ${subject}`, 80), seq);
    }
    if (event.type === 'tool.finished') open.delete(`call ${event.call}`);
    if (event.type === 'agent.state') {
      states.set(event.agent, event.state);
      drawWait(event.agent, seq);
    }
    if (event.type === 'conversation.resumed' || (event.type === 'conversation.state' && event.state === 'paused')) {
      paused = event.type === 'conversation.state';
      for (const agent of states.keys()) drawWait(agent, seq);
    }
    if (event.type === 'message.queued' && event.from !== SYSTEM) {
      // A call that waits for a reply is waiting, and no tool's time.
      open.delete(`call ${event.call}`);
      for (const agent of [event.from, event.to]) lane(agent);
      chart.arrows.push({ seq, place: chart.length, mail: event });
    }
  }

  if (!present) return chart;
  advance(present.now);
  for (const { name, state, since, round } of present.agents) {
    if (since < start.at && state === 'waiting') beganEarlier(name, 'waiting', 'Waiting', start.seq);
    if (round && !open.has(`round ${round.number}`)) beganEarlier(name, 'model', 'Model', start.seq);
  }
  return chart;
}
