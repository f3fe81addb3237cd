import type { FeatureFactory } from './feature.ts';

/** For a feature that needs the store, which `muster check` and `muster roles debug` do not open. */
const serverOnly =
  (create: FeatureFactory): FeatureFactory =>
  (host) =>
    host.isServer ? host.use(create) : [];

/**
 * Every feature. Agents get tools and news in this order, and the first feature's middleware is the outermost.
 * `embedded` adds those of a program that embeds Muster.
 */
export const listFeatures = async (embedded: FeatureFactory = () => []): Promise<FeatureFactory[]> => [
  // A hook is a command of its own, which must not run within the record of another call.
  (await import('../features/hooks/hooks.ts')).createHooks,
  // Checkpoints must see all that a call does, and output must redact all that the features after it say.
  serverOnly((await import('../workspace/checkpoints/checkpoints.ts')).createCheckpoints),
  (await import('../features/output/output.ts')).createOutput,
  (await import('../workspace/approved/feature.ts')).createApprovedContent,
  (await import('../library/set-up/permissions.ts')).createPermissionRules,
  (await import('../workspace/sandbox/sandbox.ts')).createSandbox,
  (await import('../features/files/files.ts')).createFiles,
  (await import('../features/commands/commands.ts')).createCommands,
  serverOnly((await import('../features/agents/agents.ts')).createAgents),
  (await import('../features/web/web.ts')).createWeb,
  (await import('../features/mcp/mcp.ts')).createMcp,
  (await import('../library/library.ts')).definitionKinds,
  (await import('../library/skills/slash-commands.ts')).createSlashCommands,
  (await import('../features/plugins/plugins.ts')).createPlugins,
  (await import('../library/set-up/report.ts')).createSetUpReport,
  (await import('../features/knowledge/knowledge.ts')).createKnowledge,
  (await import('../features/environment/environment.ts')).createEnvironment,
  (await import('../features/instructions/instructions.ts')).createInstructions,
  (await import('../features/attachments/attachments.ts')).createAttachments,
  serverOnly((await import('../features/results/results.ts')).createResults),
  serverOnly((await import('../features/costs/costs.ts')).createCosts),
  serverOnly((await import('../features/memory/memory.ts')).createMemory),
  (await import('../features/memory/claude-memory.ts')).createClaudeMemory,
  serverOnly((await import('../features/ship/ship.ts')).createShip),
  serverOnly((await import('../features/studio/studio.ts')).createStudio),
  serverOnly((await import('../features/schedules/schedules.ts')).createSchedules),
  serverOnly((await import('../features/notify/notify.ts')).createNotify),
  serverOnly((await import('../features/evidence/evidence.ts')).createEvidence),
  serverOnly((await import('../features/demo/demo-workspace.ts')).createDemoCleanup),
  serverOnly((await import('../features/retention/retention.ts')).createRetention),
  (await import('../features/guardrails/guardrails.ts')).createGuardrails,
  serverOnly((await import('../workspace/checkouts/isolation.ts')).createIsolation),
  embedded,
];
