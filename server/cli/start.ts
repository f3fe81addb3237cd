#!/usr/bin/env node
// The file that Node runs. It imports no package, so that it can say which one is missing if the rest cannot load.
import { explainMissing } from '../../shared/util/missing-package.ts';

await import('./muster.ts').catch((error: unknown) => {
  const words = explainMissing(error);
  if (!words) throw error;
  console.error(`muster: ${words}`);
  process.exitCode = 1;
});
