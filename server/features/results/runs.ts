// Cuts one conversation's events into runs.
import type { RoleRun } from '../../../shared/api/library/studio.ts';
import type { Entry, EventOf } from '../../../shared/protocol/events.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { addUsage, noUsage } from '../../../shared/state/usage.ts';
import { headline } from '../../../shared/util/text.ts';
import type { RoleUsed } from '../../library/roles/identities.ts';

export interface Run extends Omit<RoleRun, 'conversation' | 'conversationTitle' | 'toolCalls'> {
  role: RoleUsed;
  /** The message whose reply ends it. */
  task?: string;
  tools: Map<string, { calls: number; errors: number }>;
}

export class Runs {
  all: Run[] = [];
  private readonly roles = new Map<string, RoleUsed>();
  private readonly latest = new Map<string, Run>();
  private readonly running = new Set<Run>();
  private readonly unread = new Map<string, { isTask: boolean; subject: string }>();
  /** A stop first fails the agent's tasks, and only the next event says whether it was a failure or the user's wish. */
  private justFailed: Run[] = [];
  private leaderErred = false;

  apply(entry: Entry): void {
    this.follow(entry);
    if (entry.event.type !== 'message.queued') this.justFailed = [];
  }

  roleOf(agent: string): RoleUsed {
    return this.roles.get(agent) ?? { id: '' };
  }

  private follow(entry: Entry): void {
    const { event } = entry;
    switch (event.type) {
      case 'agent.spawned':
        this.roles.set(event.agent, { id: event.role, source: event.setup.source });
        break;
      case 'agent.configured':
        if (event.role) this.handOff(entry, event.agent, { id: event.role, source: event.setup.source });
        else this.roles.set(event.agent, { ...this.roleOf(event.agent), source: event.setup.source });
        break;
      case 'message.queued':
        this.queue(entry, event);
        break;
      case 'message.delivered': {
        const mail = this.unread.get(event.message);
        this.unread.delete(event.message);
        if (mail?.isTask) this.start(entry, event.agent, mail.subject).task = event.message;
        else if (mail && !this.current(event.agent)) this.start(entry, event.agent, mail.subject);
        break;
      }
      case 'round.started':
        if (!this.current(event.agent)) this.start(entry, event.agent, this.latest.get(event.agent)?.subject ?? '');
        break;
      case 'round.finished': {
        const run = this.touch(entry, event.agent);
        if (run) run.usage = addUsage(run.usage, event.usage);
        if (event.agent === LEADER) this.leaderErred = event.error !== undefined;
        break;
      }
      case 'cache.refreshed': {
        const run = this.latest.get(event.agent);
        if (run) run.usage = addUsage(run.usage, event.usage);
        break;
      }
      case 'tool.finished': {
        if (event.outcome === 'skipped') break;
        const tools = this.touch(entry, event.agent)?.tools;
        const { calls, errors } = tools?.get(event.tool) ?? { calls: 0, errors: 0 };
        tools?.set(event.tool, { calls: calls + 1, errors: errors + Number(event.outcome === 'error') });
        break;
      }
      case 'review.finished': {
        const run = event.reviewer ? this.latest.get(event.reviewer) : this.guardrailRun(entry, event);
        if (event.pass === undefined) this.end(entry, run, 'failed', event.reason);
        else this.end(entry, run, 'done');
        break;
      }
      case 'agent.stopped':
        for (const run of [...this.justFailed, ...this.running])
          if (run.agent === event.agent) this.end(entry, run, event.failed ? 'failed' : 'stopped', event.reason);
        break;
      case 'agent.state': {
        const run = this.current(event.agent);
        const rests = event.state === 'idle' && !run?.task && event.agent !== LEADER;
        if (rests || event.state === 'dismissed') this.end(entry, run, 'done');
        break;
      }
      case 'conversation.state':
        if (event.state === 'idle') for (const run of this.running) this.end(entry, run, 'done');
        if (event.state === 'paused')
          this.end(entry, this.current(LEADER), this.leaderErred ? 'failed' : 'stopped', event.reason);
        break;
      case 'conversation.rewound':
        for (const run of this.running) this.end(entry, run, 'stopped', 'The conversation was rewound.');
        for (const { name, role } of event.team.agents)
          if (this.roleOf(name).id !== role) this.roles.set(name, { id: role });
        break;
      case 'conversation.copied':
        // The work so far was done, and is counted, in the original.
        this.all = [];
        this.running.clear();
    }
  }

  private current(agent: string): Run | undefined {
    const run = this.latest.get(agent);
    return run && this.running.has(run) ? run : undefined;
  }

  private start({ seq, at }: Entry, agent: string, subject: string): Run {
    const role = this.roleOf(agent);
    const run: Run = { agent, role, seq, at, subject, outcome: 'running', ms: 0, usage: noUsage(), tools: new Map() };
    this.all.push(run);
    this.running.add(run);
    this.latest.set(agent, run);
    return run;
  }

  private touch({ at }: Entry, agent: string): Run | undefined {
    const run = this.latest.get(agent);
    if (run) run.ms = at - run.at;
    return run;
  }

  private end({ at }: Entry, run: Run | undefined, outcome: Run['outcome'], reason?: string): void {
    if (!run) return;
    Object.assign(run, { outcome, reason: reason && headline(reason, 300), ms: at - run.at });
    this.running.delete(run);
  }

  private queue(entry: Entry, { message, kind, text, urgency, replyTo }: EventOf<'message.queued'>): void {
    if (urgency !== 'quiet') this.unread.set(message, { isTask: kind === 'task', subject: headline(text, 120) });
    if (!replyTo) return;
    // A task that is closed unread starts no run.
    this.unread.delete(replyTo);
    const run = [...this.running].find(({ task }) => task === replyTo);
    if (kind !== 'failure') this.end(entry, run, 'done');
    else if (run) {
      this.end(entry, run, 'failed', text);
      this.justFailed.push(run);
    }
  }

  private handOff(entry: Entry, agent: string, role: RoleUsed): void {
    const run = this.current(agent);
    this.roles.set(agent, role);
    this.end(entry, run, 'done');
    if (run) this.start(entry, agent, run.subject).task = run.task;
  }

  /** A guardrail's judge is no agent, so its run is one event. */
  private guardrailRun({ seq, at }: Entry, { agent, role, usage = noUsage() }: EventOf<'review.finished'>): Run {
    const subject = `A guardrail of ${agent}`;
    const run: Run = { agent, role: { id: role }, seq, at, subject, outcome: 'done', ms: 0, usage, tools: new Map() };
    this.all.push(run);
    return run;
  }
}
