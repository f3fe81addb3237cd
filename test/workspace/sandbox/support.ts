import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Ann', '-c', 'user.email=ann@example.test', ...args], { cwd, encoding: 'utf8' });

export function commitAll(folder) {
  git(folder, 'init', '-q', '-b', 'main');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', 'First', '--allow-empty');
}

/** A web server on the host. `requests` holds the paths that reached it. `address` may be a socket's path. */
export async function hostServer(answer = () => 'from the host', address = { port: 0, host: '127.0.0.1' }) {
  const requests = [];
  const server = createServer((request, response) => response.end(answer(request.url, requests.push(request.url))));
  await once(server.listen(address), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, port: server.address().port, host: `127.0.0.1:${server.address().port}` };
}

/** A real server. Each conversation from `open` has a leader that makes whichever call the test names. */
export async function startSandbox(context, options = {}) {
  needs(context, 'bwrap');
  const planned = [];
  const leader = ({ last }) => (last.includes('Do it') ? planned.shift() : 'Done.');
  const muster = await startMuster({ script: { leader }, ...options });

  async function open(fields) {
    const team = await muster.create(fields);
    /** Resolves to the call's `tool.finished` event. */
    async function use(tool, args) {
      const before = team.all('tool.finished').length;
      planned.push(call(tool, args));
      await team.send('Do it');
      const finished = await team.until(() => team.all('tool.finished')[before]);
      await team.until(() => team.state.state !== 'working');
      return finished;
    }
    const run = async (command, more) => (await use('run_command', { command, ...more })).output;
    /** Waits for an approval, decides it and returns it. */
    async function answer(allow, more) {
      const pending = await team.until(() => team.state.approvals[0]);
      await team.decide({ approval: pending.approval, allow, ...more });
      await team.event('approval.decided', { approval: pending.approval });
      return pending;
    }
    return { team, use, run, answer };
  }
  return { muster, open, workspace: muster.workspace, ...(await open(options.create)) };
}
