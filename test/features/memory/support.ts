import { bearer } from '../../api/people/support.ts';
import { call } from '../../support/model.ts';
import { startMuster, TOKEN } from '../../support/muster.ts';

export const remember = (text, scope) => call('remember', { text, scope });
export const recall = (query) => call('recall', { query });

/** A server whose agents make the replies that `say` gives them, and then say `Done.` */
export async function startRemembering(options) {
  const replies = [];
  const muster = await startMuster({ script: { '*': () => replies.shift() ?? 'Done.' }, ...options });
  const owner = bearer(muster, TOKEN);

  /** Plays one turn. Gives the last request, with the `seq` of the user's message. */
  async function say(team, text, ...planned) {
    replies.push(...planned);
    const idle = () => team.all('conversation.state', { state: 'idle' }).length;
    const before = idle();
    const { message } = await team.send(text);
    await team.until(() => idle() > before);
    const { seq } = team.frames.find(({ event }) => event?.type === 'message.queued' && event.message === message);
    return { ...muster.model.requests.at(-1), seq };
  }

  const files = (person = owner) => person.get('/memory');
  const fileOf = async (scope, person) => (await files(person)).find((file) => file.scope === scope);
  return {
    muster,
    owner,
    replies,
    say,
    files,
    fileOf,
    /** What a new conversation's first agent is told. */
    told: async (person = owner, fields) => (await say(await person.create(fields), 'Hello')).text,
    /** What `recall` gives in a new conversation. */
    recalled: async (query, person = owner, fields) =>
      (await say(await person.create(fields), 'Look', recall(query))).last,
    async save(scope, text, version) {
      const body = { text, version: version ?? (await fileOf(scope)).version };
      return owner.api(`/memory?scope=${scope}`, { method: 'PUT', body });
    },
  };
}
