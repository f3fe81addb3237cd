import type { Feature, Host } from '../feature.ts';
import type { Checkpoints, Tool } from '../team/ports.ts';

export interface FileCheckpoints extends Feature, Checkpoints {
  /** The tool, with the changes that it makes recorded. The same tool always gives the same object. */
  track(tool: Tool): Tool;
}

export function createCheckpoints(_host: Host): FileCheckpoints {
  return {
    track: (tool) => tool,
    rewind: async () => ({ restored: [], kept: [], unrestorable: ['No checkpoints are kept.'] }),
  };
}
