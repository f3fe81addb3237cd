// The names of files that usually hold credentials. Every read and search result is tested, and globs would be slower.
const endsInAny = (patterns: RegExp[]): RegExp =>
  new RegExp(`(?:${patterns.map(({ source }) => source).join('|')})$`, 'i');

const SENSITIVE = endsInAny([
  /\/\.env\.[^/]*/,
  /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|tfstate)/,
  /\/id_(rsa|dsa|ecdsa|ed25519|ecdsa_sk|ed25519_sk)/,
  /\/\.(envrc|dev\.vars|netrc|pgpass|pypirc|git-credentials|htpasswd)/,
  /\/(credentials|secrets|service-account)\.(json|yaml|yml|toml)/,
  /\/\.(ssh|gnupg)\/[^/]*/,
  /\/\.(aws\/credentials|kube\/config|docker\/config\.json)/,
]);

const HARMLESS = endsInAny([
  /\.(example|sample|template|dist|defaults|pub)/,
  /\/(example|sample|template)\.env/,
  /\/\.env\.(example|sample|template)\.[^/]*/,
  // The public certificates that Python's packages bring.
  /\/cacert\.pem/,
]);

/** Whether a file's name says that it holds credentials. */
export const isSensitive = (relativePath: string): boolean =>
  SENSITIVE.test(`/${relativePath}`) && !HARMLESS.test(`/${relativePath}`);
