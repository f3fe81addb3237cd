import type { Feature, Host } from '../feature.ts';

export interface Sandbox extends Feature {
  /** The host's loopback port that leads to a server which the conversation's commands run on `port`, if they run one. */
  forwardedPort(conversation: string, port: number): Promise<number | undefined>;
}

export function createSandbox(_host: Host): Sandbox {
  return { forwardedPort: async () => undefined };
}
