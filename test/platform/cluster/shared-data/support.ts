import { vi } from 'vitest';
import { driving } from '../../../workspace/checkpoints/support.ts';
import { prepareServers } from '../support.ts';

/** Servers whose leader, told `Please NAME`, makes the calls of `jobs[NAME]`. The first two are started. */
export async function startTwo(context, jobs, options) {
  const leader = ({ last }) => jobs[/Please (\w+)/.exec(last)?.[1]] ?? 'Done.';
  const place = await prepareServers(context, { script: { leader }, ...options });
  const [one, two] = await Promise.all([place.add(), place.add()]);

  /** A conversation that `holder` holds, and that is driven through `entrance`. */
  async function heldBy(holder, entrance, fields) {
    for (;;) {
      const team = await entrance.create(fields);
      if ((await vi.waitUntil(() => place.holders().get(team.conversation), 30_000)) === holder)
        return driving(entrance, team);
    }
  }
  return { ...place, one, two, heldBy };
}
