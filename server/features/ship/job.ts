import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Person } from '../../../shared/protocol/people.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import type { Host } from '../../app/feature.ts';
import { TEAM_CHECKOUT } from '../../team/tool.ts';
import { type Checkout, checkoutsOf, teamCheckoutOf } from '../../workspace/checkouts/checkout.ts';
import { createCheckouts } from '../../workspace/checkouts/checkouts.ts';
import { createCheckpoints } from '../../workspace/checkpoints/checkpoints.ts';
import type { Recorder } from '../../workspace/checkpoints/recorder.ts';
import { readJson, writeJson } from '../../workspace/files/json-file.ts';

/** A conversation whose work a person is shipping. */
export interface Job {
  host: Host;
  conversation: string;
  state: TeamState;
  person: Person;
  /** Of the folder that the team works in. */
  recorder: Recorder;
  /** Missing unless it has a branch of its own. */
  checkout?: Checkout;
}

export async function openJob(host: Host, conversation: string, person: Person): Promise<Job> {
  const state = await host.stateOf(conversation);
  await host.use(createCheckouts).teamFolder(conversation, state);
  const recorder = await host.use(createCheckpoints).recorderFor(conversation, state);
  return { host, conversation, state, person, recorder, checkout: teamCheckoutOf(conversation, state.workspace) };
}

/** While `work` runs, no member's checkout is made from the conversation's, or merged into it. */
export const aloneIn = <Result>({ host, conversation, state }: Job, work: () => Promise<Result>): Promise<Result> =>
  host.use(createCheckouts).alone({ conversation, project: state.workspace, checkout: TEAM_CHECKOUT }, work);

/** What has been done so far that git cannot tell. */
interface Shipped {
  committed?: boolean;
  pullRequest?: { branch: string; url: string };
}

const fileOf = ({ conversation }: Job): string => join(checkoutsOf(conversation), 'shipped.json');

export const readShipped = (job: Job): Shipped => readJson(fileOf(job), {});

export function noteShipped(job: Job, news: Shipped): Promise<void> {
  mkdirSync(checkoutsOf(job.conversation), { recursive: true, mode: 0o700 });
  return writeJson(fileOf(job), { ...readShipped(job), ...news });
}
