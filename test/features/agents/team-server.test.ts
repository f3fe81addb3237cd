import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startTeamServer } from '../../../server/features/agents/team-server.ts';

test('the team’s tools answer only to the password of their own agent', async () => {
  const [mine, other] = [await startTeamServer([], () => {}), await startTeamServer([], () => {})];
  onTestFinished(() => {
    for (const server of [mine, other]) server.close();
  });
  const variable = ({ entry }, name) => entry.env.find((each) => each.name === name).value;

  function pingAs(server) {
    const socket = connect(Number(variable(mine, 'TEAM_PORT')), '127.0.0.1');
    socket.write(`${variable(server, 'TEAM_PASSWORD')}{"jsonrpc":"2.0","id":1,"method":"ping"}\n`);
    return Promise.race([once(socket, 'data').then(() => 'answered'), once(socket, 'close').then(() => 'closed')]);
  }
  expect(await pingAs(other).catch(() => 'closed')).toBe('closed');
  expect(await pingAs(mine)).toBe('answered');
});
