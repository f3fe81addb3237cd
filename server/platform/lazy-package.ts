import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { dependencies } from '../../package.json';

const require = createRequire(import.meta.url);

/** Loads a package on first use, for code that cannot wait for an `import()`. */
export function lazyPackage<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined;
  return () => (loaded ??= require(name) as Exports);
}

/** Those of Muster's packages that are not installed. It loads none. */
export const missingPackages = (): string[] =>
  Object.keys(dependencies).filter(
    (name) => !require.resolve.paths(name)?.some((folder) => existsSync(join(folder, name, 'package.json'))),
  );
