// Unless its settings name a model that it can use, opencode takes a free one at its vendor's, whatever it is logged in to.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { parseJsonc } from '../../platform/settings/jsonc/read.ts';

export const OPENCODE_LOGIN = '.local/share/opencode/auth.json';
export const OPENCODE_SETTINGS = ['.config/opencode/opencode.json', '.config/opencode/opencode.jsonc'];

const fieldsOf = (text = ''): Record<string, unknown> => Object(unlessFails(() => parseJsonc(text)));
const fieldsIn = (file: string) => fieldsOf(unlessFails(() => readFileSync(join(homedir(), file), 'utf8')));

/** Objects to a model at its vendor's, unless the user has named that model or has an account there. */
export function objectToUnchosen(model: string, env: Record<string, string>): string | undefined {
  if (!model.startsWith('opencode/')) return undefined;
  const hasAccount = env.OPENCODE_API_KEY || fieldsIn(OPENCODE_LOGIN).opencode;
  const settings = [...OPENCODE_SETTINGS.map(fieldsIn), fieldsOf(env.OPENCODE_CONFIG_CONTENT)];
  if (hasAccount || settings.some((each) => each.model === model)) return undefined;
  return `opencode would send your work to ${model}, a free hosted model that you have not chosen. Run \`opencode auth login\` to log in, as the user that Muster runs as, and put {"model": "PROVIDER/MODEL"} in ~/${OPENCODE_SETTINGS[0]}. \`opencode models\` lists the choices.`;
}
