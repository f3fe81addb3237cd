import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Loads a package on first use, for code that cannot wait for an `import()`. */
export function lazyPackage<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined;
  return () => (loaded ??= require(name) as Exports);
}
