import { z } from 'zod';
import { Quirks } from '../../../shared/api/models.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { writePrivately } from '../../platform/data/write-privately.ts';
import { log } from '../../platform/log.ts';
import { readJsonFile } from '../../platform/settings/jsonc/file.ts';

const Facts = z.object({
  remedies: z.array(z.object({ change: z.string(), quirks: Quirks })).optional(),
  contextWindow: z.int().positive().optional(),
});
type Facts = z.infer<typeof Facts>;

/**
 * What providers have said of their models, by each model's address and name. All of it can be learned again, so a file
 * that cannot be read or written stops nothing.
 */
export class Learned {
  private facts = new Map<string, Facts>();

  constructor(private readonly file: string) {
    try {
      this.facts = new Map(Object.entries(readJsonFile(file, z.record(z.string(), Facts)).checked));
    } catch (error) {
      log.error(messageOf(error));
    }
  }

  about(model: string): Facts {
    return this.facts.get(model) ?? {};
  }

  update(model: string, facts: Facts): void {
    this.facts.set(model, { ...this.about(model), ...facts });
    try {
      writePrivately(this.file, `${JSON.stringify(Object.fromEntries(this.facts), null, 2)}\n`);
    } catch (error) {
      log.error(`${this.file} could not be saved. ${messageOf(error)}`);
    }
  }
}
