// Says once why commands ask and how to mend that, if the server has no sandbox.
import { describeObstacle, SandboxStatus } from '../../../shared/api/sandbox.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';

export function createSandboxNotice(address: Address, log: (text: string) => void) {
  let showing: Promise<void> | undefined;

  async function show(): Promise<void> {
    const status = SandboxStatus.parse(await fetchJson(address, '/sandbox'));
    if (!status.available) log(`No sandbox works here, so every command asks first.\n${describeObstacle(status)}`);
  }

  return {
    onFrame(frame: FeedFrame): void {
      const asks =
        frame.type === 'event' && frame.event.type === 'approval.requested' && frame.event.kind === 'escalate';
      // The run itself reports a server that has gone away.
      if (asks) showing ??= show().catch(() => {});
    },
    shown: async (): Promise<void> => showing,
  };
}
