// Gives `server/api` all that it needs from the features.
import type { Services } from '../api/services.ts';
import { bringToTeam, copyAttachments, readAttachments } from '../features/attachments/storage.ts';
import { createDemoWorkspace } from '../features/demo/demo-workspace.ts';
import { openLibrary } from '../library/library.ts';
import { redact } from '../platform/secrets/secrets.ts';
import { createCheckouts } from '../workspace/checkouts/checkouts.ts';
import { createCheckpoints } from '../workspace/checkpoints/checkpoints.ts';
import type { App } from './host.ts';
import { setUpRoutes } from './set-up.ts';
import { slashCommandRoutes } from './slash-commands.ts';

type FromServer = 'service' | 'conversations' | 'store' | 'checkReady';

export function servicesOf(app: App, defaultWorkspace: string): Omit<Services, FromServer> {
  const { host, features } = app;
  const { models, settingsFile } = host;
  const checkouts = host.use(createCheckouts);
  return {
    signals: host.signals,
    dataFolder: host.dataFolder,
    settings: settingsFile,
    routes: [models, { routes: slashCommandRoutes(app) }, { routes: setUpRoutes(app) }, ...features].flatMap(
      ({ routes }) => routes ?? [],
    ),
    status: () => ({ workspace: defaultWorkspace, permissions: host.defaultPermissions(), model: models.describe() }),
    roles: (workspace) => host.use(openLibrary).catalog.list(host.workspaceAt(workspace)),
    async readAttachments(conversation, state, paths) {
      const workspace = await checkouts.teamFolder(conversation, state);
      const folder = { conversation, workspace, project: state.workspace };
      const attachments = await Promise.all(paths.map((path) => bringToTeam(host, folder, path)));
      return { attachments, images: await readAttachments(host, folder, attachments) };
    },
    async forkFiles(conversation, state, fork, attachments) {
      await copyAttachments(host, conversation, fork, attachments);
      await checkouts.fork(conversation, state, fork);
    },
    redact: (text) => redact(text, host.secrets()),
    checkpoints: {
      async rewind(request) {
        try {
          return await host.use(createCheckpoints).rewind(request);
        } finally {
          for (const feature of features) await feature.rewound?.(request.conversation);
        }
      },
    },
    async erase(conversation, listing) {
      const erasures = features.map((feature) => feature.erase?.(conversation, listing));
      // A failure is reported only once the others have finished.
      await Promise.allSettled(erasures);
      await Promise.all(erasures);
    },
    async terms({ workspace, permissions, supervision, budget, model, branch, demo }) {
      settingsFile.reload();
      return {
        workspace: demo ? await createDemoWorkspace() : host.workspaceAt(workspace),
        permissions: permissions ?? host.defaultPermissions(),
        supervision: supervision ?? host.settings().supervision,
        budget: budget?.tokens,
        budgetUsd: budget?.usd,
        model,
        branch: branch || undefined,
        demo,
      };
    },
  };
}
