// The names of files that usually hold credentials.
const SENSITIVE = [
  '**/.env',
  '**/.env.*',
  '**/*.env',
  '**/.envrc',
  '**/.dev.vars',
  '**/*.{pem,key,p8,p12,pfx,ppk,jks,keystore}',
  '**/id_{rsa,dsa,ecdsa,ed25519,ecdsa_sk,ed25519_sk}',
  '**/.{netrc,pgpass,pypirc,git-credentials,htpasswd}',
  '**/{credentials,secrets,service-account}.{json,yaml,yml,toml}',
  '**/*.tfstate',
  '**/.{ssh,gnupg}/*',
  '**/.aws/credentials',
  '**/.kube/config',
  '**/.docker/config.json',
];
const HARMLESS = [
  '**/*.{example,sample,template,dist,defaults,pub}',
  '**/{example,sample,template}.env',
  '**/.env.{example,sample,template}.*',
  // The public certificates that Python's packages bring.
  '**/cacert.pem',
];

/** One expression for all the globs. Every read and search result is tested, and a glob library is several times slower. */
function matchesAny(globs: string[]): RegExp {
  const ends = globs.map((glob) =>
    glob
      .replaceAll('.', '\\.')
      .replace(/\{(.*?)\}/g, (_, choices: string) => `(?:${choices.replaceAll(',', '|')})`)
      .replace('**/*', '')
      .replace('**/', '/')
      .replaceAll('*', '[^/]*'),
  );
  return new RegExp(`(?:${ends.join('|')})$`, 'i');
}
const sensitive = matchesAny(SENSITIVE);
const harmless = matchesAny(HARMLESS);

/** Whether a file's name says that it holds credentials. */
export const isSensitive = (relativePath: string): boolean =>
  sensitive.test(`/${relativePath}`) && !harmless.test(`/${relativePath}`);
