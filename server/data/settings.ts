import { z } from 'zod';
import { Permissions, Supervision } from '../../shared/events.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { Limits } from '../team/world.ts';
import type { DataFolder } from './data-folder.ts';

// Strict, because a misspelt limit that is silently ignored is a limit that does not hold.
const Settings = z.strictObject({
  permissions: Permissions.default('workspace'),
  supervision: Supervision.default('results'),
  limits: Limits.prefault({}),
});
export type Settings = z.infer<typeof Settings>;

export function readSettings(data: DataFolder): Settings {
  try {
    return parseOrRefuse(Settings, JSON.parse(data.read('settings.json')?.trim() || '{}'));
  } catch (error) {
    throw new Refusal('invalid', `${data.file('settings.json')} cannot be used: ${messageOf(error)}`);
  }
}
