import type { Feature, Host } from '../feature.ts';

/** Findings and deliverables, and each role's record of runs. */
export function createResults(_host: Host): Feature {
  return {};
}
