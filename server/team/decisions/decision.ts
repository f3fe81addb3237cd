// An approval, a guardrail, a plan, a stage review and a goal review are all decisions: a subject that waits for the
// verdict of a judge. One that its judge leaves in doubt goes to the user.
import type { Approval } from '../../../shared/protocol/records.ts';
import type { Review } from '../../../shared/state/process-state.ts';
import type { Request, TeamState } from '../../../shared/state/team-state.ts';

export type Subject =
  /** What a call would do, or a text that a gate holds. Whatever asked waits for the approval. */
  | { type: 'approval'; id: string }
  /** The work that a workflow's review node looks at. `id` is the node. */
  | { type: 'workflow'; id: string }
  /** The work on a goal. `id` is the epoch at which the goal was set. */
  | { type: 'goal'; id: string }
  /** A member's plan. Its judge is the member's assigner, who is asked in the message `id`. */
  | { type: 'plan'; id: string };

export interface Decision {
  subject: Subject;
  /** The request to the user. In the mode `auto`, a reviewer has it first. */
  approval?: Approval;
  /** The reviewer at work on it. */
  review?: Review;
}

export function decisionOf({ reviews }: TeamState, approval: Approval): Decision {
  const { approval: id, verdictOn, target } = approval;
  if (verdictOn) return { subject: { type: verdictOn, id: target }, approval };
  const review = reviews.find(({ purpose, subject }) => purpose === 'approval' && subject === id);
  return { subject: { type: 'approval', id }, approval, review };
}

/** The question that carries a plan, while its member still waits for the verdict. */
export const openPlan = ({ requests }: TeamState, id: string): Request | undefined =>
  requests.find(({ message, plan }) => plan && message === id);

/** Whether the assigner who was asked about this plan has left it to the user. */
export const isLeftToUser = ({ approvals }: TeamState, { message }: Request): boolean =>
  approvals.some(({ verdictOn, target }) => verdictOn === 'plan' && target === message);

/** The decisions that are with the user or a reviewer. */
export function openDecisions(state: TeamState): Decision[] {
  const asked = state.approvals.map((approval) => decisionOf(state, approval));
  const onlyReviewed = state.reviews.filter((review) => !asked.some((decision) => decision.review === review));
  return [
    ...asked,
    ...onlyReviewed.map((review) => ({ subject: { type: review.purpose, id: review.subject }, review })),
  ];
}
