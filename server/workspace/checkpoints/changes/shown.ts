// Which of a conversation's changes a person is shown.
import type { Person } from '../../../../shared/protocol/people.ts';
import { whyNotAttend, withheldFrom } from '../../../../shared/protocol/rights.ts';
import { isWithin } from '../../../../shared/state/rewinds.ts';
import type { TeamState } from '../../../../shared/state/team-state.ts';
import type { Host } from '../../../app/feature.ts';
import { nameOf } from '../../files/paths.ts';
import type { Line } from '../log.ts';
import type { Recorder } from '../recorder.ts';
import { type Plan, unrestorableIn } from '../rewind/plan.ts';

const NOT_SHOWN =
  "Other files changed, but it is not certain that the team changed them. Only people who can open the workspace's files see those.";

export interface ShownPlan extends Pick<Plan, 'steps' | 'unlisted'> {
  unrestorable: string[];
}

interface Question {
  conversation: string;
  state: TeamState;
  from: number;
  /** Missing when the server asks for itself. */
  person?: Person;
  /** The one file that is asked about. */
  only?: string;
}

export async function planShown(host: Host, recorder: Recorder, question: Question): Promise<ShownPlan> {
  const { conversation, state, from, person, only } = question;
  const isShown = await withoutRewound(host, question);
  const isAsked = (line: Line): boolean => only === undefined || ('path' in line && nameOf(line.path) === only);
  const plan = await recorder.plan(conversation, from, (line) => isAsked(line) && isShown(line));
  const { steps, unlisted } = plan;
  if (!person || !whyNotAttend(person, state)) return { steps, unrestorable: [...unrestorableIn(plan)], unlisted };

  // Anyone may save a file while a command runs, and the sentences name such files too.
  const certain = steps.filter((step) => step.certain);
  const isAll = certain.length === steps.length && unlisted.length === 0;
  return { steps: certain, unrestorable: [], unlisted: isAll ? [] : [NOT_SHOWN] };
}

/** A filter that leaves out what was rewound, and what the rewinds wrote, if the person may not see that. */
async function withoutRewound(host: Host, { conversation, state, person }: Question) {
  const withheld = person ? withheldFrom(person, state) : [];
  if (withheld.length === 0) return () => true;
  // A rewind shares its epoch with the work that is resumed after it, so only the time tells them apart.
  const events = await Promise.all(state.rewinds.map(({ seq }) => host.store.read(conversation, seq - 1, 1)));
  const endOfRewind = new Map(events.flat().map(({ seq, at }) => [seq, at]));
  return (line: Line): boolean => {
    const { epoch, until = epoch } = line;
    const isByRewind = ('at' in line ? line.at : 0) <= (endOfRewind.get(epoch) ?? -1);
    return !isByRewind && !isWithin(withheld, epoch) && !isWithin(withheld, until);
  };
}
