// Loaded before a skill's script. What the script cannot find where it lies is looked for as if it were a built-in
// skill's, so that a copy of a built-in skill has the same packages and helpers as its original.
import Module from 'node:module';
import { delimiter } from 'node:path';
import { isMainThread } from 'node:worker_threads';

const BUILT_IN_SCRIPT = new URL('skill/scripts/script.mjs', import.meta.url).href;

/** Node calls this for each `import`, on a thread of its own. */
export const resolve = (specifier, context, next) =>
  next(specifier, context).catch((error) =>
    next(specifier, { ...context, parentURL: BUILT_IN_SCRIPT }).catch(() => Promise.reject(error)),
  );

if (isMainThread) {
  Module.register(import.meta.url);
  // `require` does not go through that hook, and falls back on NODE_PATH.
  const folders = Module.createRequire(BUILT_IN_SCRIPT).resolve.paths('any-package');
  process.env.NODE_PATH = [process.env.NODE_PATH ?? [], folders].flat().join(delimiter);
  Module._initPaths();
}
