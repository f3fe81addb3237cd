// Every route and command, with each kind of token and with none. The expectations here are not taken from the routes' declarations.
import { expect, test } from 'vitest';
import { Command } from '../../../shared/protocol/commands.ts';
import { consentAt, hostedServer } from '../../features/mcp/hosted-server.ts';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { roleFile, startMuster, TOKEN } from '../../support/muster.ts';
import { rawSocket } from '../../support/raw-socket.ts';
import { documentOf, faultsIn, routesIn } from './served-routes.ts';
import { bearer, invite } from './support.ts';

// The statuses for no token, a viewer, an operator of another workspace, an operator and an owner.
const OPEN = [200, 200, 200, 200, 200];
const WATCHERS = [401, 200, 200, 200, 200];
const OPERATORS = [401, 403, 200, 200, 200];
const LOCALS = [401, 403, 403, 200, 200];
const OWNERS = [401, 403, 403, 403, 200];

async function startWithPeople(options) {
  const muster = await startMuster(options);
  const people = [
    await invite(muster, 'Vera', 'viewer'),
    await invite(muster, 'Elsa', 'operator', [muster.roleFolder]),
    await invite(muster, 'Olga', 'operator'),
    await invite(muster, 'Owen', 'owner'),
  ];
  return { muster, people };
}

test('every route answers each kind of token as it should, and with what its schema says', async () => {
  const finding = call('record_finding', { title: 'Found', evidence: 'Here.', status: 'confirmed' });
  const script = {
    '*': ({ step }) => (step === 0 ? [call('write_file', { path: 'a.txt', content: 'a\n' }), finding] : 'Done.'),
  };
  const { muster, people } = await startWithPeople({ script });
  const [shared, hidden] = [await muster.create(), await muster.create()];
  await shared.send('Go on');
  await shared.reaches('idle');
  await shared.request('share', { shared: true });
  const walked = [];
  const document = await documentOf(muster);
  const routes = routesIn(document);

  /** Gives the owner's answer. */
  async function walk(name, expected, { query = {}, body, ...params } = {}) {
    const [method, pattern] = name.split(' ');
    const ask = ({ token }, given) =>
      fetch(`${muster.url}${pattern.replace(/:(\w+)/g, (_, key) => given[key])}?${new URLSearchParams(query)}`, {
        method,
        body: typeof body === 'object' ? JSON.stringify(body) : body,
        headers: token ? { authorization: `Bearer ${token}` } : {},
      });
    const route = routes.find((each) => each.name === name);
    const statuses = [];
    let answer;
    for (const person of [{}, ...people]) {
      const response = await ask(person, { id: shared.conversation, ...params });
      statuses.push(response.status);
      const type = response.headers.get('content-type');
      answer = await (type.startsWith('application/json;') || type === 'application/json'
        ? response.json()
        : response.text());
      if (!response.ok) continue;
      const mediaType = type.split(';')[0];
      expect(
        Object.keys(route.responses).map((each) => each.split(';')[0]),
        name,
      ).toContain(mediaType);
      if (typeof answer === 'object')
        expect(faultsIn(answer, route.responses[mediaType].schema, document), name).toEqual([]);
    }
    expect(statuses, `${name}: ${JSON.stringify(answer)}`).toEqual(expected);
    expect(faultsIn(query, route.query, document), name).toEqual([]);
    if (typeof body === 'object') expect(faultsIn(body, route.body, document), name).toEqual([]);

    if (pattern.startsWith('/api/conversations/:id'))
      for (const person of people.slice(0, 3)) {
        const [kept, unknown] = await Promise.all(
          [hidden.conversation, 'nosuchthing'].map(async (id) => {
            const response = await ask(person, { id });
            return [response.status, (await response.text()).replace(id, 'ID')];
          }),
        );
        expect(kept, name).toEqual(unknown);
        expect(kept[0]).toBeOneOf([403, 404]);
      }
    walked.push(name);
    return answer;
  }

  const here = { query: { workspace: muster.workspace } };
  await walk('GET /healthz', OPEN);
  await walk('GET /readyz', OPEN);
  await walk('GET /api/status', WATCHERS);
  expect(await walk('GET /api/openapi.json', WATCHERS)).toMatchObject({ openapi: '3.1.0' });
  await walk('GET /api/sandbox', OPERATORS);
  await walk('POST /api/sandbox/check', OPERATORS);
  await walk('GET /api/settings', OWNERS);
  await walk('PATCH /api/settings', OWNERS, { body: { limits: { depth: 2 } } });
  await walk('POST /api/tokens', OWNERS, { body: { name: 'Nina', access: 'owner' } });
  await walk('GET /api/tokens', OWNERS);
  await walk('DELETE /api/tokens/:name', OWNERS, { name: 'Nina' });

  await walk('POST /api/settings/notify/test', OWNERS);
  await walk('GET /api/conversations', WATCHERS);
  expect((await walk('GET /api/search', WATCHERS, { query: { q: 'Done' } })).hits).toHaveLength(1);
  const exported = await walk('GET /api/conversations/:id/export', WATCHERS, { query: { format: 'jsonl' } });
  await walk('POST /api/conversations/import', OWNERS, { ...here, body: exported });
  await walk('GET /api/conversations/:id/costs', WATCHERS);
  await walk('GET /api/conversations/:id/context', WATCHERS, { query: { agent: 'leader' } });
  await walk('GET /api/conversations/:id/changes', WATCHERS);
  await walk('GET /api/conversations/:id/diff', WATCHERS, { query: { path: 'a.txt' } });
  expect(await walk('GET /api/conversations/:id/findings', WATCHERS)).toHaveLength(1);
  await walk('GET /api/conversations/:id/file', LOCALS, { query: { path: 'a.txt' } });
  await walk('POST /api/conversations/:id/attachments', LOCALS, { query: { name: 'b.txt' }, body: 'b' });
  await walk('GET /api/conversations/:id/servers', LOCALS);
  await walk('GET /api/conversations/:id/branch', WATCHERS);
  await walk('GET /api/conversations/:id/shipping', LOCALS);
  const failing = (statuses, status) => statuses.map((each) => (each === 200 ? status : each));
  await walk('POST /api/conversations/:id/revert', failing(LOCALS, 404), { body: { path: 'unchanged.txt' } });
  await walk('GET /api/conversations/:id/files', LOCALS, { query: { query: 'a' } });
  await walk('GET /api/conversations/:id/document', failing(LOCALS, 404), { query: { path: 'missing.docx' } });
  await walk('POST /api/conversations/:id/apply', failing(LOCALS, 409), { body: {} });
  await walk('POST /api/conversations/:id/commit', failing(OWNERS, 409), { body: { message: 'No repository' } });
  await walk('POST /api/conversations/:id/push', failing(OWNERS, 409));
  await walk('POST /api/conversations/:id/pull-request', failing(OWNERS, 409), { body: { title: 'No repository' } });

  await walk('GET /api/waiting', OWNERS, here);
  for (const action of ['approve', 'discard'])
    await walk(`POST /api/waiting/${action}`, OWNERS.with(-1, 409), { ...here, body: { ids: ['no longer waiting'] } });

  const role = 'team-leader';
  await walk('GET /api/files', LOCALS, { query: { workspace: muster.workspace, query: 'a' } });
  await walk('POST /api/conversations/:id/files/find', LOCALS, { body: { mentions: ['a.txt'] } });
  await walk('POST /api/studio/role/form', OWNERS, { body: { text: roleFile('Scribe') } });
  await walk('GET /api/roles', LOCALS, here);
  await walk('GET /api/check-start', LOCALS, here);
  await walk('GET /api/skills', LOCALS, here);
  await walk('GET /api/workflows', LOCALS, here);
  await walk('POST /api/workflows/parse', OWNERS, { body: { text: '---\nname: empty\n---\n' } });
  await walk('GET /api/roles/:role/dashboard', WATCHERS, { role });
  await walk('GET /api/roles/:role/findings', WATCHERS, { role });
  await walk('POST /api/roles/:role/knowledge', OWNERS, { role, query: { name: 'c.txt' }, body: 'Some words.' });
  await walk('GET /api/roles/:role/knowledge', OWNERS, { role });
  await walk('DELETE /api/roles/:role/knowledge', OWNERS, { role, query: { name: 'c.txt' } });

  const [kind, text] = ['role', roleFile('Scribe')];
  await walk('POST /api/studio/:kind/check', OWNERS, { kind, body: { text } });
  const { file, version } = await walk('POST /api/studio/:kind', OWNERS, { kind, body: { text } });
  await walk('GET /api/studio/:kind', OWNERS, { kind });
  await walk('GET /api/studio/:kind/file', OWNERS, { kind, query: { file } });
  await walk('PUT /api/studio/:kind/file', OWNERS, {
    kind,
    query: { file },
    body: { text: `${text}Well.\n`, version },
  });
  await walk('POST /api/studio/:kind/duplicate', OWNERS, { kind, body: { file, name: 'Copyist' } });
  await walk('DELETE /api/studio/:kind/file', OWNERS, { kind, query: { file } });

  const entry = { baseUrl: muster.model.url, model: 'other' };
  await walk('GET /api/models/providers', OWNERS);
  await walk('PUT /api/models/entry', OWNERS, { body: { name: 'other', entry } });
  await walk('PUT /api/models/choices', OWNERS, { body: { memberDefault: 'other' } });
  await walk('GET /api/models', OPERATORS);
  // Nothing is sent with a key whose variable is unset.
  const keyless = { ...entry, apiKey: `\${UNSET}` };
  await walk('POST /api/models/offered', OWNERS, {
    body: { entry: { baseUrl: entry.baseUrl, apiKey: keyless.apiKey } },
  });
  await walk('POST /api/models/test', OWNERS, { body: { entry: keyless } });
  await walk('DELETE /api/models/learned', OWNERS, { query: { name: 'other' } });
  await walk('DELETE /api/models/entry', OWNERS, { query: { name: 'other' } });

  await walk('PUT /api/mcp/:name', OWNERS, { name: 'hosted', body: { url: (await hostedServer()).url } });
  await walk('POST /api/mcp/:name/connect', OWNERS, { name: 'hosted' });
  await walk('GET /api/mcp', OWNERS);
  const { url } = await walk('POST /api/mcp/:name/sign-in', OWNERS, {
    name: 'hosted',
    body: { redirectUrl: muster.url },
  });
  await walk('POST /api/mcp/sign-in', OWNERS, { body: { query: await consentAt(url) } });
  await walk('DELETE /api/mcp/:name/sign-in', OWNERS, { name: 'hosted' });
  await walk('DELETE /api/mcp/:name', OWNERS, { name: 'hosted' });

  await walk('POST /api/conversations/:id/mcp', OWNERS, { body: { servers: {} } });
  await walk('PUT /api/models/agent', OWNERS, { body: { name: 'outside', agent: { command: 'true' } } });
  await walk('GET /api/models/agent', OWNERS, { query: { name: 'outside' } });

  const source = tempFolder({ 'commands/hello.md': 'Say hello.' });
  const preview = () => walk('POST /api/plugin-previews', OWNERS, { body: { source } });
  await walk('DELETE /api/plugin-previews/:preview', OWNERS, { preview: (await preview()).id });
  const plugin = await walk('POST /api/plugins', OWNERS, { body: { id: (await preview()).id } });
  await walk('GET /api/plugins', OWNERS);
  await walk('GET /api/slash-commands', LOCALS, here);
  await walk('GET /api/set-up', OWNERS, here);
  await walk('DELETE /api/plugins/:name', OWNERS, { name: plugin.name });

  const [notes] = await walk('GET /api/memory', LOCALS);
  await walk('PUT /api/memory', LOCALS, {
    query: { scope: 'workspace' },
    body: { text: '- Tabs.', version: notes.version },
  });

  await walk('POST /api/conversations', [401, 403, 403, 201, 201], {
    query: { wait: 'true' },
    body: { text: 'Look', workspace: muster.workspace, permissions: 'ask' },
  });

  const timing = { when: '0 9 1 1 *', timeZone: 'UTC' };
  const fields = { ...timing, name: 'Yearly', task: 'Look.', webhook: true };
  await walk('POST /api/schedules/preview', OWNERS, { body: timing });
  const { id } = await walk('POST /api/schedules', OWNERS, { body: fields });
  await walk('PUT /api/schedules/:id', OWNERS, { id, body: fields });
  for (const action of ['pause', 'resume', 'run']) await walk(`POST /api/schedules/:id/${action}`, OWNERS, { id });
  await walk('POST /api/schedules/:id/secret', OWNERS, { id });
  // No token stands in for a signature.
  await walk('POST /api/webhooks/:id', failing(OPEN, 401), { id, body: '{}' });
  await walk('GET /api/schedules', OWNERS);
  await walk('GET /api/schedules/unread', OWNERS);
  await walk('POST /api/schedules/:id/read', OWNERS, { id, body: {} });
  await walk('DELETE /api/schedules/:id', OWNERS, { id });

  expect([...new Set(walked)].sort()).toEqual(routes.map(({ name }) => name).sort());
});

// What a viewer, an operator of another workspace, an operator and an owner are told in the owner's shared conversation.
const NO = 'forbidden';
const watchers = ['ok', 'ok', 'ok', 'ok'];
const locals = (outcome = 'ok') => [NO, NO, outcome, outcome];
const COMMANDS = {
  ping: [watchers],
  watch: [watchers],
  subscribe: [watchers],
  unsubscribe: [watchers],
  history: [watchers, { before: 2 }],
  create: [[NO, 'ok', 'ok', 'ok']],
  send: [locals(), { text: 'Hello' }],
  stop: [locals()],
  resume: [locals()],
  configure: [locals(), { permissions: 'ask' }],
  switch: [locals(), { agent: 'leader', thinking: 'fast' }],
  rename: [locals(), { title: 'Ours' }],
  fork: [locals()],
  // These get as far as finding that there is no such thing. rights.test.ts gives them real ones.
  edit: [locals('not_found'), { message: 'M99', text: 'Other' }],
  withdraw: [locals('not_found'), { message: 'M99' }],
  decline: [locals('not_found'), { message: 'M99' }],
  decide: [locals('not_found'), { approval: 'A99', allow: true }],
  kill: [locals('not_found'), { call: 'C99' }],
  rewind: [locals('invalid'), { seq: 1 }],
  share: [[NO, NO, NO, 'ok'], { shared: true }],
  delete: [[NO, NO, NO, 'ok']],
};

test('scenario 15: every command answers each kind of token as it should, and a viewer can only watch', async () => {
  expect(Object.keys(COMMANDS).sort()).toEqual(Command.options.map(({ shape }) => shape.type.value).sort());
  const { muster, people } = await startWithPeople({ script: { '*': () => 'Done.' } });
  await expect(rawSocket(muster, {})).rejects.toThrow('401');
  const owner = bearer(muster, TOKEN);
  const [shared, hidden] = [await owner.create(), await owner.create()];
  await shared.request('share', { shared: true });

  for (const [type, [expected, fields]] of Object.entries(COMMANDS)) {
    const outcomes = [];
    for (const person of people)
      outcomes.push(await person.tries(type, { conversation: shared.conversation, ...fields }));
    expect(outcomes, type).toEqual(expected);

    if (['ping', 'watch', 'create', 'unsubscribe'].includes(type)) continue;
    for (const person of people.slice(0, 3)) {
      const told = (conversation) =>
        person
          .request(type, { conversation, ...fields })
          .catch(({ code, message }) => `${code} ${message.replace(conversation, 'ID')}`);
      const unknown = await told('nosuchthing');
      expect(unknown).toMatch(/^(not_found|forbidden) /);
      expect(await told(hidden.conversation), type).toBe(unknown);
    }
  }
  expect(new Set(shared.events.flatMap(({ person }) => person ?? []))).toEqual(new Set(['owner', 'Olga', 'Owen']));
  expect(hidden.events.map(({ type }) => type)).toEqual(['conversation.created', 'agent.spawned']);
});
