import type { z } from 'zod';
import type { RevertRequest } from '../../../shared/api/changes.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { whyNotRewind } from '../../../shared/protocol/rights.ts';
import { clip } from '../../../shared/util/text.ts';
import { planShown } from '../../workspace/checkpoints/changes/shown.ts';
import { cannotRestore } from '../../workspace/checkpoints/rewind/plan.ts';
import { putVersions } from '../../workspace/checkpoints/rewind/put-versions.ts';
import type { Job } from './job.ts';

/** Gives one file its content from before the team's changes. That is recorded as one more change. */
export async function revert(job: Job, { path: name, overwrite }: z.infer<typeof RevertRequest>): Promise<void> {
  const { host, conversation, state, person, recorder } = job;
  const why = whyNotRewind(person, state, overwrite ? [name] : []);
  if (why) throw new Refusal('forbidden', why);
  const [step] = (await planShown(host, recorder, { conversation, state, from: 0, person, only: name })).steps;
  if (!step) throw new Refusal('not_found', `The team has no change to ${clip(name, 300)}.`);
  if (step.contested && !overwrite)
    throw new Refusal('conflict', `Someone else may have changed ${name} too, so it was left as it is.`);

  const { path, current, original, since } = step;
  await recorder.transact({ conversation, epoch: state.epoch }, [path], { isRewind: false }, async (begin) => {
    const put = await begin(new Map([[path, original]]));
    const { done, failed } = await putVersions(
      recorder.repository,
      [{ path, from: current, to: original, since }],
      put,
    );
    if (done.length === 0)
      throw new Refusal('conflict', cannotRestore(path, failed.get(path) ?? 'it has just changed'));
  });
}
