import { onTestFinished } from 'vitest';
import { createMuster } from '../../../dist/embed.js';
import { prepare, TOKEN } from '../../support/muster.ts';

/** An embedded server with a scripted model. `reopen` starts another on the same folders. */
export async function embed({ script, roles, files, variables, ...options }) {
  const { model, data, workspace, roleFolder, environment } = await prepare({ script, roles, files });
  const { OPENAI_BASE_URL, OPENAI_API_KEY, MUSTER_MODEL } = environment;
  const env = {
    OPENAI_BASE_URL,
    OPENAI_API_KEY,
    MUSTER_MODEL,
    MUSTER_TOKEN: TOKEN,
    MUSTER_DATABASE_URL: undefined,
    ...variables,
  };
  async function reopen(more) {
    const muster = await createMuster({ data, workspace, roles: [roleFolder], env, ...options, ...more });
    onTestFinished(() => muster.close());
    return muster;
  }
  return { muster: await reopen(), model, workspace, reopen };
}

export const eventsOf = async (muster, conversation, type) =>
  (await muster.client.read(conversation)).entries.map(({ event }) => event).filter((event) => event.type === type);
