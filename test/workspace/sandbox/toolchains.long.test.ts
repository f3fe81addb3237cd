// Real toolchains in the real sandbox. Each is put where a person's installer puts it, and registries are local.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { hostServer, startSandbox } from './support.ts';

const OK = '[Exit code 0.]';
const SYSTEM_PATH = '/usr/bin:/bin';
const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();

/** A server whose home folder is `home`, with only `folders` on PATH beside the system's. */
async function startWith(context, home, folders, { env, ...options } = {}) {
  const PATH = [...folders, dirname(needs(context, 'bwrap')), SYSTEM_PATH].join(':');
  const started = await startSandbox(context, { env: { HOME: home, PATH, ...env }, ...options });
  onTestFinished(() => execFileSync('chmod', ['-R', 'u+w', started.muster.data]));
  return started;
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

function zipOf(context, files) {
  const folder = tempFolder(files);
  execFileSync(needs(context, 'zip'), ['-qD', 'made.zip', ...Object.keys(files)], { cwd: folder });
  return readFileSync(join(folder, 'made.zip'));
}

/** A registry that has `files`, by path. With a key and certificate in `tls`, it speaks HTTPS. */
async function registry(files, tls) {
  const host = '127.0.0.1';
  const requests = [];
  const server = (tls ? https : http).createServer({ ...tls }, ({ url }, response) => {
    requests.push(url);
    const type = url.endsWith('/') ? 'text/html' : 'application/json';
    response.writeHead(url in files ? 200 : 404, { 'content-type': type }).end(files[url]);
  });
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { files, requests, host: `${host}:${server.address().port}` };
}

test('Go in ~/sdk builds, with modules from the mirror and from what the user has downloaded', async (context) => {
  const root = output(needs(context, 'go'), 'env', 'GOROOT');
  const moduleFiles = (name, at) => ({
    [`${at}example.test/${name}/@v/v1.0.0.mod`]: `module example.test/${name}\n`,
    [`${at}example.test/${name}/@v/v1.0.0.zip`]: zipOf(context, {
      [`example.test/${name}@v1.0.0/a.go`]: `package ${name}\nconst N = ${name.length}\n`,
    }),
  });
  const mirror = await registry(moduleFiles('remote', '/'));
  const home = tempFolder({
    ...moduleFiles('earlier', 'go/pkg/mod/cache/download/'),
    '.config/go/env': `GOPROXY=http://${mirror.host}\nGOSUMDB=off\n`,
  });
  const isNeeded = (path) => !/\/(testdata|src\/cmd|test|api)$|_test\.go$/.test(path.slice(root.length));
  cpSync(root, join(home, 'sdk/go'), { recursive: true, dereference: true, filter: isNeeded });
  const files = {
    'go.mod': 'module app\ngo 1.19\nrequire (\nexample.test/remote v1.0.0\nexample.test/earlier v1.0.0\n)\n',
    'main.go':
      'package main\nimport ("example.test/remote"; "example.test/earlier")\nfunc main() { println(remote.N * earlier.N) }',
  };
  const env = { GOCACHE: '/var/cache/no-such-place' };
  const { run, team } = await startWith(context, home, [join(home, 'sdk/go/bin')], { files, env });
  expect(await run('go build -mod=mod && ./app')).toContain(`42\n${OK}`);
  expect(team.all('approval.requested')).toEqual([]);
});

test("pnpm in a version manager's folder installs from the user's mirror, and keeps its store out of the project", async (context) => {
  const pnpm = realpathSync(needs(context, 'pnpm'));
  const source = tempFolder({
    'package/package.json': '{"name":"six","version":"1.0.0"}',
    'package/index.js': 'exports.n = 6',
  });
  const mirror = await registry({ '/six.tgz': execFileSync('tar', ['cz', 'package'], { cwd: source }) });
  const version = { name: 'six', version: '1.0.0', dist: { tarball: `http://${mirror.host}/six.tgz` } };
  mirror.files['/six'] = JSON.stringify({
    name: 'six',
    'dist-tags': { latest: '1.0.0' },
    versions: { '1.0.0': version },
  });
  const home = tempFolder({ '.npmrc': `registry=http://${mirror.host}/\n`, '.local/share/pnpm/store/mine': '' });
  const pnpmHome = join(home, '.local/share/pnpm');
  link(pnpm, join(pnpmHome, 'pnpm'));
  link(process.execPath, join(home, '.local/share/fnm/node-versions/v1/installation/bin/node'));
  link(join(home, '.local/share/fnm/node-versions/v1/installation'), join(home, '.local/share/fnm/aliases/default'));
  const folders = [pnpmHome, join(home, '.local/share/fnm/aliases/default/bin')];
  const files = { 'package.json': JSON.stringify({ scripts: { test: `node -p "require('six').n * 7"` } }) };
  const { run, team, workspace } = await startWith(context, home, folders, { files, env: { PNPM_HOME: pnpmHome } });
  expect(await run('pnpm add six && pnpm test')).toContain(`42\n${OK}`);
  expect(readdirSync(workspace)).toEqual(['node_modules', 'package.json', 'pnpm-lock.yaml']);
  // The user's own pnpm accepts only packages that came from the path of its store, which is untouched.
  expect(readFileSync(join(workspace, 'node_modules/.modules.yaml'), 'utf8')).toContain(join(pnpmHome, 'store'));
  expect(readdirSync(join(pnpmHome, 'store'))).toEqual(['mine']);
  expect(team.all('approval.requested')).toEqual([]);
});

test("mise's shims and corepack run the versions that the user has", async (context) => {
  const mise = realpathSync(needs(context, 'mise'));
  const pnpm = dirname(dirname(realpathSync(needs(context, 'pnpm'))));
  const corepack = realpathSync(needs(context, 'corepack'));
  const { version, bin } = JSON.parse(readFileSync(join(pnpm, 'package.json'), 'utf8'));
  const downloaded = `.cache/node/corepack/v1/pnpm/${version}`;
  const home = tempFolder({
    '.config/mise/config.toml': '[tools]\nnode = "20.0.0"\n[env]\nWORD = "private"\n',
    '.cache/node/corepack/lastKnownGood.json': JSON.stringify({ pnpm: version }),
    [`${downloaded}/.corepack`]: JSON.stringify({ bin, hash: 'sha512.0' }),
  });
  cpSync(pnpm, join(home, downloaded), { recursive: true });
  const data = join(home, '.local/share/mise');
  link(process.execPath, join(data, 'installs/node/20.0.0/bin/node'));
  link('20.0.0', join(data, 'installs/node/latest'));
  link(mise, join(data, 'shims/node'));
  link(mise, join(home, '.local/bin/mise'));
  link(corepack, join(home, '.local/bin/corepack'));
  const folders = ['.local/share/mise/shims', '.local/share/mise/installs/node/latest/bin', '.local/bin'];
  const env = { MISE_OFFLINE: '1', COREPACK_ENABLE_NETWORK: '0' };
  const { run } = await startWith(
    context,
    home,
    folders.map((name) => join(home, name)),
    { env, settings: { hosts: [] } },
  );
  const printed = await run('mise which node; node -p "process.env.WORD"; corepack pnpm --version');
  expect(printed).toBe(`${data}/installs/node/20.0.0/bin/node\nundefined\n${version}\n${OK}`);
});

test("venv with pip, and uv, install from the user's mirror", async (context) => {
  const wheel = zipOf(context, {
    'six_times.py': 'n = 6',
    'six_times-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: six-times\nVersion: 1.0\n',
    'six_times-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'six_times-1.0.dist-info/RECORD': '',
  });
  const name = 'six_times-1.0-py3-none-any.whl';
  const mirror = await registry({
    '/six-times/': `<!DOCTYPE html><a href="/${name}">${name}</a>`,
    [`/${name}`]: wheel,
  });
  const home = tempFolder({
    '.config/pip/pip.conf': `[global]\nindex-url = http://ann:private@${mirror.host}/\n`,
    '.config/uv/uv.toml': `[[index]]\nurl = "http://${mirror.host}/"\ndefault = true\n`,
  });
  link(realpathSync(needs(context, 'uv')), join(home, '.local/bin/uv'));
  const files = {
    'pyproject.toml': '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["six-times"]',
    'app.py': 'import six_times; print(six_times.n * 7)',
  };
  const folders = [join(home, '.local/bin'), dirname(needs(context, 'python3'))];
  const { run, team } = await startWith(context, home, folders, { files });
  const pip = 'python3 -m venv env && env/bin/pip install -q six-times && env/bin/python app.py';
  expect(await run(`${pip} && uv run -q app.py && ! grep -r private ~/.config`)).toBe(`42\n42\n${OK}`);
  expect(team.all('approval.requested')).toEqual([]);
});

test("cargo tests a crate with a dependency from the user's mirror, and make builds C", async (context) => {
  const source = tempFolder({
    'six-1.0.0/Cargo.toml': '[package]\nname = "six"\nversion = "1.0.0"',
    'six-1.0.0/src/lib.rs': 'pub const N: i32 = 6;',
  });
  execFileSync('tar', ['czf', 'crate', 'six-1.0.0'], { cwd: source });
  const [cksum] = output('sha256sum', join(source, 'crate')).split(' ');
  const mirror = await registry({
    '/3/s/six': JSON.stringify({ name: 'six', vers: '1.0.0', deps: [], features: {}, cksum }),
    '/six/1.0.0/download': readFileSync(join(source, 'crate')),
  });
  mirror.files['/config.json'] = JSON.stringify({ dl: `http://${mirror.host}` });
  const home = tempFolder({
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[registries.ours]\nindex = "sparse+http://${mirror.host}/"\ntoken = "private"`,
  });
  const files = {
    'Cargo.toml': '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nsix = "1"',
    'src/main.rs': 'fn main() {}\n#[test] fn answer() { assert_eq!(six::N * 7, 42); }',
    'hello.c': '#include <stdio.h>\nint main(void) { puts("hello"); }',
  };
  const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'), CARGO_HOME: '/usr/local/cargo' };
  const folders = ['cargo', 'rustc', 'make', 'cc'].map((name) => dirname(needs(context, name)));
  const { run, team } = await startWith(context, home, folders, { files, env });
  expect(await run('cargo test -q && ! grep private ~/.cargo/config.toml')).toMatch(/1 passed.*Exit code 0/s);
  expect(await run('make -s hello && ./hello')).toBe(`hello\n${OK}`);
  expect(team.all('approval.requested')).toEqual([]);
});

const pom = (name, more = '') =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>${name}</artifactId><version>1</version><packaging>pom</packaging>${more}</project>`;
const parent = (name) =>
  `<parent><groupId>test</groupId><artifactId>${name}</artifactId><version>1</version><relativePath/></parent>`;
/** Java sends nothing for 127.* through a proxy. This name for the same place is on no such list. */
const LOOPBACK_NAME = 'registry.localhost';

/** A certificate for that name, and a store that makes Java trust it. */
function certificate(context) {
  const cwd = tempFolder();
  const make = (program, args) => execFileSync(needs(context, program), args.split(' '), { cwd, stdio: 'ignore' });
  const names = `-subj /CN=${LOOPBACK_NAME} -addext subjectAltName=DNS:${LOOPBACK_NAME}`;
  make('openssl', `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert ${names}`);
  make('keytool', '-importcert -noprompt -file cert -keystore trusted -storepass example');
  const [key, cert, trusted] = ['key', 'cert', 'trusted'].map((name) => readFileSync(join(cwd, name)));
  return { tls: { key, cert }, trusted };
}

test("Maven reaches its mirror through the proxy, uses the user's downloads, and never sees their logins", async (context) => {
  const { tls, trusted } = certificate(context);
  const mirror = await registry({ '/test/remote/1/remote-1.pom': pom('remote', parent('earlier')) }, tls);
  const host = mirror.host.replace('127.0.0.1', LOOPBACK_NAME);
  const home = tempFolder({
    '.m2/repository/test/earlier/1/earlier-1.pom': pom('earlier'),
    '.m2/settings.xml': `<settings><servers><server><id>ours</id><password>private</password></server></servers>
      <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>https://${host}</url></mirror></mirrors></settings>`,
  });
  const files = {
    trusted,
    'pom.xml': pom('app', parent('remote')),
    'Hello.java': 'class Hello { public static void main(String[] a) { System.out.println(42); } }',
  };
  const env = { MAVEN_OPTS: '-Djavax.net.ssl.trustStore=trusted -Djavax.net.ssl.trustStorePassword=example' };
  const folders = ['mvn', 'java'].map((name) => dirname(needs(context, name)));
  const { run, team } = await startWith(context, home, folders, { files, env });
  expect(await run('mvn -B validate && ! grep -r private ~/.m2 && java Hello.java')).toMatch(
    /BUILD SUCCESS.*42\n\[Exit code 0/s,
  );
  expect(mirror.requests).toContain('/test/remote/1/remote-1.pom');
  expect(team.all('approval.requested')).toEqual([]);
});

test("Java with Gradle's options, which sends the proxy no password, asks for a host that is not listed", async (context) => {
  needs(context, 'java');
  const web = await hostServer();
  const host = `${LOOPBACK_NAME}:${web.port}`;
  const get = `System.out.write(new java.net.URL("http://${host}/").openStream().readAllBytes()); System.out.flush();`;
  const files = { 'Get.java': `class Get { public static void main(String[] a) throws Exception { ${get} } }` };
  const { run, answer, team } = await startSandbox(context, { files });
  await run('sleep 300', { background: true });
  const result = run('java $GRADLE_OPTS Get.java 2>/dev/null');
  const { call } = await answer(true);
  expect(await result).toBe(`from the host\n${OK}`);
  expect(call).toBe(team.all('tool.started').at(-1).call);
});
