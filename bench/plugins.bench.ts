import { test } from 'vitest';
import { pluginFiles } from '../test/features/plugins/support.ts';
import { writeFiles } from '../test/support/folders.ts';
import { times } from '../test/support/model.ts';
import { converse, fetchText, startCaller } from './support/drive.ts';
import { mediansOf, report, time } from './support/measure.ts';

const STARTS = 7;

test('100 plugins do not delay the start', async () => {
  const servers = [];
  for (const plugins of [0, 100]) {
    const muster = await startCaller();
    await muster.kill('SIGTERM');
    for (const name of times(plugins, (index) => `kit-${index}`))
      writeFiles(muster.data, pluginFiles(name, `plugins/${name}/files`));
    servers.push({ plugins, muster, samples: [] });
  }

  // They take turns, so that a busy moment hits both alike.
  for (let round = 0; round < STARTS; round++)
    for (const { muster, samples } of servers) {
      const start = { 'start, ms': await time(() => muster.start()), 'its CPU, ms': await muster.cpuMs() };
      const team = await converse(muster);
      const turnCpu = async (count) => (await muster.cost(() => team.say('Go'), count)).cpuMs;
      samples.push({
        ...start,
        'first turn, CPU ms': await turnCpu(1),
        'later turn, CPU ms': await turnCpu(5),
        'listing commands, CPU ms': (await muster.cost(() => fetchText(muster, '/slash-commands'))).cpuMs,
      });
      await muster.kill('SIGTERM');
    }

  report(
    `Plugins with a command, a skill, a role and a hook each: medians of ${STARTS} starts`,
    servers.map(({ plugins, samples }) => ({ plugins, ...mediansOf(samples) })),
  );
});
