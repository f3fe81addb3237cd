import { expect, test } from 'vitest';
import { hang } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { NODES, workflowFile } from './support.ts';

test.for([
  ['/workflow release notes for 2.0', 'Release Notes', 'for 2.0'],
  ['/workflow "Release Notes" for 2.0', 'Release Notes', 'for 2.0'],
  ['/workflow "release" notes for 2.0', 'release', 'notes for 2.0'],
  ['/workflow release notesheets', 'release', 'notesheets'],
])('%s starts the workflow that it names', async ([command, name, task]) => {
  const muster = await startMuster({
    script: { leader: () => hang() },
    files: {
      '.muster/workflows/a/WORKFLOW.md': workflowFile(NODES, 'name: Release Notes'),
      '.muster/workflows/b/WORKFLOW.md': workflowFile(NODES, 'name: release'),
    },
  });
  const team = await muster.create();
  await team.send(command);
  expect((await team.event('workflow.started')).workflow.name).toBe(name);
  expect((await team.event('message.queued', { kind: 'user' })).text).toBe(task);
});
