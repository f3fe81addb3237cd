import type { TeamEvent } from '../protocol/events.ts';
import type { Workflow } from '../protocol/workflow.ts';
import type { NoticeRow } from './rows.ts';

const JUDGED = new Map([
  ['approval-reviewer', 'the request'],
  ['goal-reviewer', 'the work on the goal'],
]);

/** The notice for a check, a verdict, or a step of a workflow or goal. */
export function processNotice(
  event: TeamEvent,
  workflow?: Workflow,
): Pick<NoticeRow, 'kind' | 'agent' | 'subject' | 'detail'> | undefined {
  const nodeOf = (id: string) => workflow?.nodes.find((node) => node.id === id);
  switch (event.type) {
    case 'check.changed': {
      const { agent, task, command } = event;
      return {
        kind: command ? 'check changed' : 'check dropped',
        agent,
        subject: task,
        detail: command && `$ ${command}`,
      };
    }
    case 'check.finished': {
      const { agent, task, command, pass, output } = event;
      return { kind: pass ? 'checked' : 'unchecked', agent, subject: task, detail: `$ ${command}\n${output}` };
    }
    case 'review.finished': {
      const { agent, reviewer, role, pass, reason: detail } = event;
      if (!reviewer) return { kind: pass ? 'cleared' : 'caught', agent, subject: role, detail };
      const kind = pass === undefined ? 'undecided' : pass ? 'passed' : 'rejected';
      return { kind, agent: reviewer, subject: JUDGED.get(role) ?? 'the work', detail };
    }
    case 'plan.approved':
      return { kind: 'planned', agent: event.agent };
    case 'agent.configured':
      return event.role ? { kind: 'handoff', agent: event.agent, subject: event.role } : undefined;
    case 'workflow.started':
      return { kind: 'workflow running', subject: event.workflow.name, detail: event.workflow.body };
    case 'workflow.state': {
      if (event.status !== 'running') return { kind: `workflow ${event.status}`, detail: event.reason };
      const node = nodeOf(event.node);
      if (node?.kind === 'start' || node?.kind === 'end') return undefined;
      return {
        kind: 'stage',
        subject: node?.name ?? event.node,
        detail: node?.kind === 'stage' ? node.goal : undefined,
      };
    }
    case 'stage.reported':
      return { kind: 'reported', subject: nodeOf(event.node)?.name ?? event.node, detail: event.summary };
    case 'goal.state':
      return { kind: `goal ${event.status}`, detail: event.text };
    default:
      return undefined;
  }
}
