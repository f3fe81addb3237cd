// The routes for MCP servers. Each takes `?workspace=` and answers with that workspace's `McpList`.
//   GET    /api/mcp
//   PUT    /api/mcp/NAME          adds or changes a server in the user's mcp.json; the body is an `McpEntry`
//   DELETE /api/mcp/NAME          removes it from that file
//   POST   /api/mcp/NAME/connect  starts or restarts it, and answers once it is connected or has failed
// The master switch (`mcp.enabled`) and trust (`trusted`) are set with `PATCH /api/settings`.
import { z } from 'zod';

const texts = z.record(z.string().min(1), z.string());

/**
 * Either `command` or `url`. Values may hold `${VARIABLE}`. A secret is shown as `HIDDEN`, alone or within a longer
 * value, and a value that is sent back as it was shown keeps its secret.
 */
export const McpEntry = z.strictObject({
  command: z.string().trim().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: texts.optional(),
  cwd: z.string().optional(),
  url: z.string().trim().min(1).optional(),
  headers: texts.optional(),
  enabled: z.boolean().optional(),
  /** For one call. 25 unless given. */
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  includeTools: z.array(z.string()).optional(),
  excludeTools: z.array(z.string()).optional(),
});
export type McpEntry = z.infer<typeof McpEntry>;

export interface McpServer {
  name: string;
  /** Only the user's servers can be changed through the API. */
  source: 'user' | 'workspace';
  file: string;
  /**
   * `idle` starts when it is needed. `needs-trust` is held back only because the workspace is not trusted, `disabled` by
   * its entry or the master switch, and `shadowed` by a server of the same name in a stronger file.
   */
  state: 'idle' | 'connecting' | 'connected' | 'failed' | 'needs-trust' | 'disabled' | 'shadowed';
  /** Why it failed. */
  error?: string;
  /** The command line that it runs, with its `env`, or the address that it contacts. Show it when asking for trust. */
  runs: string;
  entry: McpEntry;
  /** As last seen, under the names that models call. Empty until it has once connected. */
  tools: { name: string; description: string; readOnly: boolean }[];
}

export interface McpList {
  /** Its real path, as `trusted` in the settings names it. */
  workspace: string;
  trusted: boolean;
  /** The master switch. */
  enabled: boolean;
  servers: McpServer[];
  /** Files that cannot be read, and entries (with a `name`) that cannot be used. */
  refused: { file: string; name?: string; reason: string }[];
}
