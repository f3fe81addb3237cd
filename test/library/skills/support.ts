import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';

export const skillFile = (name, body = `Steps of ${name}.`, header = `description: About ${name}.`) =>
  `---\nname: ${name}\n${header}\n---\n${body}\n`;

/** A real server, whose leader makes whichever call the test names. `use` gives its `tool.finished` event. */
export async function startSkills({ create, ...options } = {}) {
  const planned = [];
  const script = { leader: () => planned.shift() ?? 'Done.', '*': () => 'Done.' };
  const muster = await startMuster({ script, ...options });
  const team = await muster.create(create);
  async function say(text) {
    const before = muster.model.requestsOf('leader').length;
    const rounds = team.all('round.finished').length;
    await team.send(text);
    await team.until(() => team.all('round.finished').length > rounds && team.state.state === 'idle');
    return muster.model.requestsOf('leader')[before];
  }
  async function use(tool, args) {
    planned.push(call(tool, args));
    await say('Next');
    return team.all('tool.finished').at(-1);
  }
  const run = async (command) => (await use('run_command', { command })).output;
  return { muster, team, say, use, run, list: async () => (await muster.api('/skills')).json() };
}
