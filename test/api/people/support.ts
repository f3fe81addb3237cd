import { expect } from 'vitest';
import { watch } from '../../support/viewer.ts';

/** Whoever holds `token` on a server. */
export function bearer(muster, token) {
  const connect = (more) => muster.connect({ token, ...more });
  const api = (path, { body, ...init } = {}) =>
    fetch(`${muster.url}/api${path}`, {
      ...init,
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      headers: { authorization: `Bearer ${token}` },
    });
  let connection;
  const person = {
    token,
    connect,
    api,
    get: async (path) => (await api(path)).json(),
    request(type, fields = {}) {
      connection ??= connect();
      return connection.request(type, fields);
    },
    /** `ok`, or the code of the refusal. */
    tries: (type, fields) =>
      person.request(type, fields).then(
        () => 'ok',
        ({ code }) => code,
      ),
    watch: (conversation) => watch(connect(), conversation, 0),
    create: async (fields) => person.watch((await person.request('create', fields)).conversation),
  };
  return person;
}

/** Makes a token as the owner. An operator gets the server's workspace, unless others are given. */
export async function invite(
  muster,
  name,
  access,
  workspaces = access === 'operator' ? [muster.workspace] : undefined,
  more = {},
) {
  const response = await muster.api('/tokens', {
    method: 'POST',
    body: JSON.stringify({ name, access, workspaces, ...more }),
  });
  const made = await response.json();
  expect(made).toHaveProperty('token');
  return { ...made, ...bearer(muster, made.token) };
}
