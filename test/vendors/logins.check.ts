import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { needs } from '../support/programs.ts';
import { startWithVendors } from './vendors.ts';

function writeJson(home, files) {
  for (const [path, content] of Object.entries(files)) writeFiles(home, { [path]: JSON.stringify(content) });
}

async function whyItPauses(muster, name) {
  const team = await muster.create({ model: `agent/${name}` });
  await team.send('Go');
  return (await team.reaches('paused')).reason;
}

test.each([
  ['claude', 'claude-agent-acp --cli auth login'],
  ['codex', 'codex-acp cli login'],
  ['gemini', 'gemini'],
])('%s says how to log in', async (name, command) => {
  const { muster } = await startWithVendors({});
  expect(await whyItPauses(muster, name)).toContain(`is not logged in. Run \`${command}\``);
});

test('gemini says how to log in when its login cannot be renewed', async () => {
  const { muster, home } = await startWithVendors({});
  writeJson(home, EXPIRED_LOGINS.gemini);
  expect(await whyItPauses(muster, 'gemini')).toContain('is not logged in. Run `gemini`');
});

const DEEPSEEK = { '.local/share/opencode/auth.json': JSON.stringify({ deepseek: { type: 'api', key: 'made-up' } }) };
const choosing = (model) => ({ '.config/opencode/opencode.json': JSON.stringify({ model }) });

test.each([
  ['no login', {}],
  ['a login elsewhere and no model', DEEPSEEK],
  ['a model and no login to its provider', choosing('deepseek/deepseek-v4-pro')],
])('opencode with %s is refused its free hosted model', async (_, files) => {
  const { muster, home } = await startWithVendors({});
  writeFiles(home, files);
  expect(await whyItPauses(muster, 'opencode')).toMatch(/free hosted model.*`opencode auth login`/);
});

test('opencode uses a free hosted model that the user has chosen', async () => {
  const { muster, home, models } = await startWithVendors({ opencode: () => ({ text: 'Hello.' }) });
  const provider = { opencode: { options: { baseURL: `${models.opencode.origin}/v1` } } };
  writeFiles(home, { '.config/opencode/opencode.json': JSON.stringify({ model: 'opencode/big-pickle', provider }) });
  const team = await muster.create({ model: 'agent/opencode' });
  await team.send('Go');
  await team.event('round.finished', { text: 'Hello.' });
});

const DAILY_LIMIT = {
  '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
  violations: [{ quotaId: 'RequestsPerDay' }],
};

test.each([
  ['claude', 400, { type: 'invalid_request_error', message: 'Your credit balance is too low.' }],
  ['codex', 429, { type: 'insufficient_quota', code: 'insufficient_quota', message: 'No quota is left.' }],
  ['gemini', 429, { code: 429, message: 'No quota is left.', details: [DAILY_LIMIT] }],
  ['opencode', 402, { message: 'Insufficient Balance' }],
])('%s says that it is out of quota', async (name, status, error) => {
  const { muster } = await startWithVendors({ [name]: () => ({ status, error }) });
  expect(await whyItPauses(muster, name)).toContain('is out of quota');
});

test('a host that an agent was kept from is named', async () => {
  const { muster, home } = await startWithVendors({ opencode: () => ({}) });
  const provider = { deepseek: { options: { baseURL: 'https://models.test/v1' } } };
  writeFiles(home, {
    '.config/opencode/opencode.json': JSON.stringify({ model: 'deepseek/deepseek-v4-pro', provider }),
  });
  expect(await whyItPauses(muster, 'opencode')).toContain('No connection to models.test');
});

const VENDOR_HOSTS = [
  'platform.claude.com',
  'api.anthropic.com',
  'auth.openai.com',
  'chatgpt.com',
  'oauth2.googleapis.com',
  'cloudcode-pa.googleapis.com',
];
const tokenUntil = (exp) => {
  const claims = { exp, 'https://api.openai.com/auth': { chatgpt_account_id: 'account' } };
  return `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.signed`;
};
const [EXPIRED, RENEWED] = [tokenUntil(1000), tokenUntil(4e9)];

/** Stands in for the vendors, on this network namespace's loopback. It renews any token, and refuses all else. */
async function startTokenServer(context) {
  if (process.getuid() !== 0) context.skip('Only root can listen on port 443.');
  const folder = tempFolder({ hosts: `127.0.0.1 localhost ${VENDOR_HOSTS.join(' ')}\n` });
  const openssl = (words) =>
    execFileSync(needs(context, 'openssl'), words.split(' '), { cwd: folder, stdio: 'ignore' });
  const make = 'req -x509 -newkey rsa:2048 -nodes -days 1';
  const names = `subjectAltName=${VENDOR_HOSTS.map((host) => `DNS:${host}`)}`;
  openssl(`${make} -subj /CN=authority -keyout authority.key -out authority.crt`);
  openssl(
    `${make} -subj /CN=vendor -keyout key -out cert -CA authority.crt -CAkey authority.key -addext basicConstraints=CA:FALSE -addext ${names}`,
  );
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));
  const server = createServer({ key, cert }, ({ url }, response) => {
    // Gemini checks its token before it has saved it, and asks for a new login if that fails.
    const isRenewal = /\/token(info)?$/.test(url);
    const tokens = {
      access_token: RENEWED,
      id_token: RENEWED,
      refresh_token: 'next',
      expires_in: 3600,
      scope: 'user:inference',
    };
    response.writeHead(isRenewal ? 200 : 400, { 'content-type': 'application/json' });
    response.end(JSON.stringify(isRenewal ? tokens : { error: { message: 'Only a test.' } }));
  });
  await once(server.listen(443, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const authority = join(folder, 'authority.crt');
  const wrapper = [
    'bwrap',
    '--dev-bind',
    '/',
    '/',
    '--ro-bind',
    join(folder, 'hosts'),
    '/etc/hosts',
    '--die-with-parent',
  ];
  return { wrapper, env: { NODE_EXTRA_CA_CERTS: authority, SSL_CERT_FILE: authority } };
}

/** The login comes first. */
const EXPIRED_LOGINS = {
  claude: {
    '.claude/.credentials.json': {
      claudeAiOauth: { accessToken: EXPIRED, refreshToken: 'first', expiresAt: 1000, scopes: ['user:inference'] },
    },
  },
  codex: {
    '.codex/auth.json': {
      auth_mode: 'chatgpt',
      tokens: { id_token: EXPIRED, access_token: EXPIRED, refresh_token: 'first', account_id: 'account' },
      last_refresh: '2020-01-01T00:00:00Z',
    },
  },
  gemini: {
    '.gemini/oauth_creds.json': { access_token: EXPIRED, refresh_token: 'first', expiry_date: 1000 },
    '.gemini/settings.json': { security: { auth: { selectedType: 'oauth-personal' } } },
  },
  opencode: {
    '.local/share/opencode/auth.json': { openai: { type: 'oauth', access: EXPIRED, refresh: 'first', expires: 1000 } },
    '.config/opencode/opencode.json': { model: 'openai/gpt-5.5' },
  },
};

test.for(Object.entries(EXPIRED_LOGINS))(
  '%s renews its login in the user’s own file',
  async ([name, files], context) => {
    const options = await startTokenServer(context);
    const { muster, home } = await startWithVendors({}, options);
    writeJson(home, files);
    const login = join(home, Object.keys(files)[0]);
    utimesSync(login, 1000, 1000);
    const team = await muster.create({ model: `agent/${name}` });
    await team.send('Go');
    await team.until(() => readFileSync(login, 'utf8').includes(RENEWED));
  },
);
