// Takes a conversation's work further: revert a file, commit, apply to the workspace, push, and open a pull request.
import { type Context, Hono } from 'hono';
import {
  Applied,
  ApplyRequest,
  Branch,
  CommitRequest,
  PullRequestRequest,
  RevertRequest,
  Shipping,
} from '../../../shared/api/changes.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { bodyOf, forOperators, forOwners, forViewers } from '../../platform/route.ts';
import { teamCheckoutOf } from '../../workspace/checkouts/checkout.ts';
import type { Job } from './job.ts';

const BRANCH = forViewers('The branch that the team works on', Branch);
const SHIPPING = forOperators('What there is to commit, apply and push', Shipping);
const REVERT = forOperators("Takes back the team's changes to one file", Shipping, { body: RevertRequest });
const APPLY = forOperators("Merges its branch's files into the workspace", Applied, { body: ApplyRequest });
// These act under the name and the credentials of whoever runs Muster.
const COMMIT = forOwners("Commits the team's changes", Shipping, { body: CommitRequest });
const PUSH = forOwners('Pushes the branch, never by force', Shipping);
const PULL_REQUEST = forOwners('Pushes the branch and opens a pull request with `gh`', Shipping, {
  body: PullRequestRequest,
});

export function createShip(host: Host): Feature {
  const withLock = keyedMutex();

  /** Runs one thing at a time for each conversation. */
  function withJob<Result>(c: Context, work: (job: Job) => Promise<Result>): Promise<Result> {
    const conversation = c.req.param('id') ?? '';
    const open = async () => (await import('./job.ts')).openJob(host, conversation, c.get('person'));
    return withLock(async () => work(await open()), [conversation]);
  }

  /** Answers with how things stand after `step`. */
  const shippingAfter = (step?: (job: Job, c: Context) => Promise<void>) => async (c: Context) =>
    withJob(c, async (job) => {
      await step?.(job, c);
      return c.json(await (await import('./shipping.ts')).shippingOf(job));
    });

  const routes = new Hono()
    .get('/conversations/:id/branch', BRANCH, async (c) => {
      const { workspace } = await host.stateOf(c.req.param('id'));
      return c.json<Branch>({ name: teamCheckoutOf(c.req.param('id'), workspace)?.branch });
    })
    .get('/conversations/:id/shipping', SHIPPING, shippingAfter())
    .post(
      '/conversations/:id/revert',
      REVERT,
      shippingAfter(async (job, c) => (await import('./revert.ts')).revert(job, await bodyOf(c, RevertRequest))),
    )
    .post(
      '/conversations/:id/commit',
      COMMIT,
      shippingAfter(async (job, c) => (await import('./commit.ts')).commit(job, await bodyOf(c, CommitRequest))),
    )
    .post(
      '/conversations/:id/push',
      PUSH,
      shippingAfter(async (job) => void (await (await import('./push.ts')).push(job))),
    )
    .post(
      '/conversations/:id/pull-request',
      PULL_REQUEST,
      shippingAfter(async (job, c) =>
        (await import('./push.ts')).openPullRequest(job, await bodyOf(c, PullRequestRequest)),
      ),
    )
    .post('/conversations/:id/apply', APPLY, (c) =>
      withJob(c, async (job) => c.json(await (await import('./apply.ts')).apply(job, await bodyOf(c, ApplyRequest)))),
    );
  return { routes };
}
