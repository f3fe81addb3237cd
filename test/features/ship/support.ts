import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../support/folders.ts';
import { COMMIT, sh } from '../../workspace/checkpoints/support.ts';

export const PULL_REQUEST = 'https://github.example/owner/shop/pull/7';

/** Notes its arguments and its input. As the real one does, it refuses a second pull request and names the first. */
const GH = `#!/bin/sh
calls="$(dirname "$0")/calls"
if [ -e "$calls" ]; then printf 'a pull request already exists:\\n${PULL_REQUEST}\\n' >&2; exit 1; fi
{ printf '%s\\n' "$@"; cat; } > "$calls"
echo ${PULL_REQUEST}
`;

/** The environment of a user who has a name in git, and a stand-in for `gh`. */
export function userWithGh() {
  const bin = tempFolder({ gh: GH });
  chmodSync(join(bin, 'gh'), 0o755);
  const HOME = tempFolder({ '.gitconfig': '[user]\nname = The User\nemail = user@localhost\n' });
  return { env: { HOME, PATH: `${bin}:${process.env.PATH}` }, ghCall: () => readFileSync(join(bin, 'calls'), 'utf8') };
}

/** Makes the workspace a repository with one commit on `main`, and gives the folder of its remote. */
export function withRemote(workspace) {
  const remote = tempFolder();
  sh(remote, 'git init -q --bare -b main');
  sh(workspace, `git init -qb main; ${COMMIT}; git remote add origin ${remote}; git push -qu origin main`);
  return remote;
}

/** The routes under a conversation. A refusal is given as its `error`. */
export function routesOf(muster, { conversation }) {
  const ask = async (route, init) => (await muster.api(`/conversations/${conversation}/${route}`, init)).json();
  return { get: ask, post: (route, body = {}) => ask(route, { method: 'POST', body: JSON.stringify(body) }) };
}
