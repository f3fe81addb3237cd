// Says once why commands ask and how to mend that, if the server has no sandbox.
import { describeObstacle, SandboxStatus } from '../../../shared/api/sandbox.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import type { Address } from '../../platform/data/data-folder.ts';

export function createSandboxNotice({ url, token }: Address, log: (text: string) => void) {
  let showing: Promise<void> | undefined;

  async function show(): Promise<void> {
    const response = await fetch(`${url}/api/sandbox`, { headers: { authorization: `Bearer ${token}` } });
    const status = SandboxStatus.parse(await response.json());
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
