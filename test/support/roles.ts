import { roleFile, startTeam } from './muster.ts';

/** A conversation whose leader can assign to a `worker` with this header, or with `solo` is that role itself. */
export const startWith = (header, script, { solo, roles, ...more } = {}) =>
  startTeam({
    script,
    roles: { 'worker.md': roleFile('Worker', header), ...roles },
    create: solo ? { role: 'worker' } : {},
    ...more,
  });

export const mailOf = (team, kind) => team.all('message.queued', { kind }).map(({ text }) => text);
export const outcomesOf = (team, tool) => team.all('tool.finished', { tool }).map(({ outcome }) => outcome);
export const systemOf = (request) => request.body.messages[0].content;

/** Answers the approval with this number, once it is there, and returns it. */
export async function decide(team, index, allow, more) {
  const request = await team.until(() => team.all('approval.requested')[index], `approval ${index}`);
  await team.decide({ approval: request.approval, allow, ...more });
  return request;
}
