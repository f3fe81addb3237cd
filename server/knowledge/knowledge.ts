import type { Feature, Host } from '../feature.ts';

export function createKnowledge(_host: Host): Feature & { forget(role: string): Promise<void> } {
  return { forget: async () => {} };
}
