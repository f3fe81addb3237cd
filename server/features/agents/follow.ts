// The tool that stands for an agent's own call in the loop. It judges the call's request for permission, and waits for its end.
import { z } from 'zod';
import { countDown } from '../../../shared/util/clock.ts';
import type { Host } from '../../app/feature.ts';
import { splitBeforeSecret } from '../../platform/secrets/secrets.ts';
import type { Tool, ToolContext } from '../../team/tool.ts';
import { diffOf, outputOf } from './own-call.ts';
import { actionsOf } from './permission.ts';
import { isFinished, type OwnCall, type Prompt } from './prompt.ts';

/** How long a call may hold up what the agent has done since, before it counts as left running. */
const OVERTAKEN_MS = 1000;

export interface Following {
  host: Host;
  prompt: Prompt;
  call: OwnCall;
  /** Lets an allowed call write. Resolves with the way to end that. */
  letWrite(epoch: number): Promise<() => Promise<void>>;
}

/** The user's verdict on a call, or on a host that it reaches for, comes as a rejection. */
async function follow({ host, prompt, call, letWrite }: Following, context: ToolContext): Promise<string> {
  const overtaken = new AbortController();
  const timedOut = new AbortController();
  const signal = AbortSignal.any([context.signal, overtaken.signal, timedOut.signal]);
  const seconds = call.known.kind === 'execute' ? context.setup.commandTimeout : undefined;
  const limit = seconds ? countDown(seconds * 1000, () => timedOut.abort()) : undefined;
  let grace: NodeJS.Timeout | undefined;
  let stopWriting: (() => Promise<void>) | undefined;
  let shown = 0;

  /** Output is redacted piece by piece, so a piece must not end inside a secret. */
  function showOutput(): void {
    const [ready] = splitBeforeSecret(call.printed.slice(shown), host.secrets());
    shown += ready.length;
    if (ready) context.onOutput(ready);
  }

  async function judge(permit: (isAllowed: boolean) => void): Promise<void> {
    call.permit = undefined;
    try {
      const actions = await actionsOf(call.known, context, host);
      for (const action of actions) await context.consent(action);
      if (actions.length > 0) stopWriting ??= await letWrite(context.epoch);
      context.signal.throwIfAborted();
    } catch (error) {
      if (context.signal.aborted) prompt.cancel();
      permit(false);
      throw error;
    }
    limit?.restart();
    permit(true);
  }

  /** A subagent's calls come while the call that started it is open, and an agent may leave a command running. */
  function isOvertaken(): boolean {
    const endsByItself = stopWriting && call.known.kind !== 'other';
    const isRequest = (step: Prompt['steps'][number]) => step.type === 'team' || (step.type === 'own' && step.permit);
    return prompt.steps.some((step) => step.type === 'text' || (!endsByItself && isRequest(step)));
  }

  try {
    while (!isFinished(call) && !prompt.ending && !prompt.isCancelled && !signal.aborted) {
      showOutput();
      if (call.permit) await judge(call.permit);
      else {
        if (isOvertaken()) grace ??= setTimeout(() => overtaken.abort(), OVERTAKEN_MS);
        await prompt.changed(signal).catch(() => {});
      }
    }
    if (context.signal.aborted || timedOut.signal.aborted) prompt.cancel();
  } finally {
    limit?.cancel();
    clearTimeout(grace);
    await stopWriting?.();
  }

  const output = call.printed || outputOf(call.known);
  const report = (note: string): string => [output, note].filter(Boolean).join('\n');
  if (isFinished(call)) {
    call.isHeard = true;
    if (call.known.status === 'failed') throw new Error(output || 'It failed.');
    return report(changesNotShown(call, context.workspace)) || 'Done.';
  }
  if (timedOut.signal.aborted) throw new Error(report(`Timed out after ${seconds} s. Your role allows no longer.`));
  if (prompt.isCancelled || (prompt.ending && 'error' in prompt.ending))
    throw new Error(report('Stopped before it finished. It may have had all, some or none of its effect.'));
  call.isHeard = true;
  return report('The agent went on while this was still running.');
}

/** A call's arguments show one change, as far as it was known when the call began. */
const changesNotShown = ({ changes, shownChanges = 0 }: OwnCall, workspace: string): string =>
  changes
    .slice(shownChanges)
    .map((change) => diffOf(change, workspace))
    .join('');

/** Without `following`, the call is from a prompt that is over, as after a restart. */
export function ownTool(name: string, following: Following | undefined): Tool {
  async function run(context: ToolContext): Promise<string> {
    if (!following)
      throw new Error('Your turn broke off at this call. Check whether it had its effect before you repeat it.');
    const { call, prompt } = following;
    [call.stage, call.context] = ['followed', context];
    prompt.touch();
    return follow(following, context).finally(() => {
      [call.stage, call.context] = ['over', undefined];
    });
  }
  return {
    name,
    description: '',
    parameters: z.unknown(),
    access: 'command',
    endsOnInterrupt: true,
    isOutside: true,
    prepare: () => ({ run }),
  };
}
