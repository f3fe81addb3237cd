/** `GET /api/sandbox`. Where no sandbox works, `reason` says why, and every command asks. */
export type SandboxStatus = { available: true; kind: 'bubblewrap' | 'seatbelt' } | { available: false; reason: string };

/** `GET /api/conversations/ID/servers`: what the conversation's sandboxed commands listen on now. */
export interface ServerList {
  /** `port` is the one that commands know. The user reaches it at `url`, on the host's loopback port `hostPort`. */
  servers: { port: number; hostPort: number; url: string }[];
}
