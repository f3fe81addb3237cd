import type { Feature, Host } from '../feature.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

export function createWeb(_host: Host, _sandbox: Sandbox): Feature {
  return {};
}
