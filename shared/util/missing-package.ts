// The words for an npm package that is gone from node_modules. Most are loaded on first use, so this can come at any time.

export const describeMissing = (name: string): string =>
  `The npm package "${name}" is missing. Install Muster again, or run "npm install" in its checkout or your project, and restart it.`;

/** Node quotes the package, a file of it such as `yaml/util`, or the full path of such a file. */
const NOT_FOUND = /^Cannot find (?:package|module) '(?:[^']*\/node_modules\/)?((?:@[^/']+\/)?[^./'][^/']*)/;

/** Those words, if `error` is that of an `import` or a `require` of such a package. */
export function explainMissing(error: unknown): string | undefined {
  const { code, message } = Object(error);
  const name = /^(ERR_)?MODULE_NOT_FOUND$/.test(code) ? NOT_FOUND.exec(message)?.[1] : undefined;
  return name && describeMissing(name);
}
