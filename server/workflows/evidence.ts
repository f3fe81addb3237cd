import type { FileCheckpoints } from '../checkpoints/checkpoints.ts';
import type { Feature, Host } from '../feature.ts';

/** Shows a reviewer what the team has really changed. */
export function createEvidence(_host: Host, _checkpoints: FileCheckpoints): Feature {
  return {};
}
