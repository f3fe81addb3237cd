import type { Feature, Host } from '../feature.ts';

export function createMcp(_host: Host): Feature & { secrets(): readonly string[] } {
  return { secrets: () => [] };
}
