// The migration of schedules.json, where earlier releases kept schedules.
import { renameSync } from 'node:fs';
import { z } from 'zod';
import { parseJson, parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { DataFolder } from '../../platform/data/data-folder.ts';
import type { Records } from '../../team/ports.ts';
import { codeOf } from '../../workspace/files/paths.ts';
import { KeptSchedule, KIND, type ScheduleRecord } from './kept.ts';

const NAME = 'schedules.json';

const Contents = z.object({
  format: z.literal(1, 'is not 1, so another version of Muster wrote this'),
  schedules: z.array(KeptSchedule),
});

/** Safe to repeat, and for several servers at once. It refuses a file that it cannot read, and leaves that as it is. */
export async function importScheduleFile(dataFolder: string, records: Records): Promise<void> {
  const folder = new DataFolder(dataFolder);
  try {
    const text = folder.read(NAME);
    if (text === undefined) return;
    for (const [rank, schedule] of parseOrRefuse(Contents, parseJson(text)).schedules.entries())
      await records.putRecord(KIND, schedule.id, JSON.stringify({ rank, schedule } satisfies ScheduleRecord), 0);
    renameSync(folder.file(NAME), folder.file(`${NAME}.imported`));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return; // Another server was quicker.
    throw new Refusal('storage', `The schedules in ${folder.file(NAME)} cannot be imported. ${messageOf(error)}`);
  }
}
