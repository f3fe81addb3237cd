// Runs the hooks of one event side by side, records what each did, and gives the answer that they make together.
import { setMaxListeners } from 'node:events';
import type { HookEvent, HookInput } from '../../../shared/api/library/hooks.ts';
import { LEADER, type PermissionMode } from '../../../shared/protocol/names.ts';
import type { HookAct } from '../../../shared/protocol/records.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { Action, Moment, Scope } from '../../team/tool.ts';
import { rulesCovering } from '../../workspace/permissions/permit.ts';
import { type Answer, answerOfExit, answerOfOutput } from './answer.ts';
import type { Running } from './command.ts';
import { AFTER_CALLS, BEFORE_CALLS, type Hook } from './config.ts';
import { commandLineOf } from './sources.ts';
import { textOfResponse } from './tool-names.ts';
import { openTranscripts } from './transcript.ts';

const MAX_TEXT_LENGTH = 10_000;

const MODES: Record<PermissionMode, string> = {
  readonly: 'plan',
  ask: 'default',
  workspace: 'acceptEdits',
  auto: 'auto',
  unrestricted: 'bypassPermissions',
};

const STOPS: HookEvent[] = ['Stop', 'SubagentStop'];
const CAN_BLOCK: HookEvent[] = [...BEFORE_CALLS, ...STOPS, 'UserPromptSubmit'];
const EFFECTS = { block: 'blocked', ask: 'asked', allow: 'allowed' } as const;

export interface Occurrence {
  event: HookEvent;
  /** What matchers are tested against. */
  names?: string[];
  /** What an `if` is tested against. */
  actions?: Action[];
  fields: Partial<HookInput>;
}

/** Runs those of an agent's hooks that match. It rejects only if the moment's signal aborts. */
export type Fire = (occurrence: Occurrence, moment: Moment) => Promise<Answer>;

/** What an answer means for this event. */
function narrow(event: HookEvent, answer: Answer, isAsync: boolean): Answer {
  const { decision, reason, context, stop, input, response } = answer;
  const objection = decision === 'block' ? reason || answer.message || 'It gave no reason.' : undefined;
  // Some hooks give their reason only as a message for people, who need not read it twice.
  const message = answer.message === objection ? undefined : answer.message;
  const feedback = [objection, context].filter(Boolean).join('\n') || undefined;
  if (isAsync) return { context: feedback, message };
  if (AFTER_CALLS.includes(event)) return { context: feedback, message, stop, response };
  if (STOPS.includes(event)) return { decision: feedback ? 'block' : undefined, reason: feedback, message, stop };
  if (BEFORE_CALLS.includes(event)) return { decision, reason: objection ?? reason, context, message, stop, input };
  if (objection && !CAN_BLOCK.includes(event)) throw new Error(`A ${event} hook cannot block. It said: ${objection}`);
  return { decision: objection ? 'block' : undefined, reason: objection, context, message, stop };
}

function actsOf({ decision, reason = '', context, message, stop, input, response }: Answer) {
  const acts: [HookAct['effect'], string | undefined][] = [
    ['said', message],
    ['informed', context],
    ['changed', input && decision !== 'block' ? JSON.stringify(input, null, 2) : undefined],
    ['changed', response === undefined ? undefined : textOfResponse(response)],
    [EFFECTS[decision ?? 'allow'], decision && reason],
    ['stopped', stop],
  ];
  return acts.flatMap(([effect, text]) => (text === undefined ? [] : [{ effect, text }]));
}

/** The strictest decision counts, and of changes the last. */
function combine(answers: Answer[]): Answer {
  const decision = (['block', 'ask', 'allow'] as const).find((each) => answers.some((one) => one.decision === each));
  const reasons = answers.flatMap((answer) => (answer.decision === decision && answer.reason) || []);
  return {
    decision,
    reason: reasons.join('\n'),
    input: answers.findLast(({ input }) => input)?.input,
    response: answers.findLast(({ response }) => response !== undefined)?.response,
  };
}

/** A command that several settings files have runs once. */
function withoutRepeats(hooks: Hook[]): Hook[] {
  const keyOf = (hook: Hook) => ('call' in hook ? hook : `${hook.plugin?.name} ${hook.isAsync} ${commandLineOf(hook)}`);
  return hooks.filter((hook, index) => hooks.findIndex((other) => keyOf(other) === keyOf(hook)) === index);
}

/** `closing` ends the hooks that run in the background. */
export function createFire(host: Host, hooks: readonly Hook[], scope: Scope, closing: AbortSignal): Fire {
  const transcripts = host.use(openTranscripts);
  const clean = (text: string): string => clip(redact(text, host.secrets()), MAX_TEXT_LENGTH);

  async function inputOf({ event, fields }: Occurrence): Promise<HookInput> {
    const { conversation, agent, role, workspace, permissions } = scope;
    const { summaries } = await transcripts.update(scope);
    const ofMember = {
      agent_id: agent,
      agent_type: role,
      agent_transcript_path: transcripts.pathOf(conversation, agent),
    };
    return {
      session_id: conversation,
      transcript_path: transcripts.pathOf(conversation, LEADER),
      cwd: workspace,
      permission_mode: MODES[permissions],
      hook_event_name: event,
      ...(agent !== LEADER && ofMember),
      ...(event === 'PostCompact' && { compact_summary: summaries.get(agent) }),
      ...fields,
    };
  }

  async function run(hook: Hook, input: HookInput, { epoch, signal: unwanted, detach }: Running): Promise<Answer> {
    if ('call' in hook) return answerOfOutput(await hook.call(structuredClone(input), scope, unwanted));
    const { runHookCommand } = await import('./command.ts');
    const limit = timeoutSignal(hook.seconds * 1000);
    const signal = AbortSignal.any([unwanted, limit]);
    const exit = await runHookCommand(host, hook, input, scope, { epoch, signal, detach }).catch((error: unknown) => {
      throw limit.aborted ? new Error(`It timed out after ${hook.seconds} s.`) : error;
    });
    return answerOfExit(hook.event, exit);
  }

  /** Resolves with the hook's answer, or with none once the hook has moved to the background. */
  function consult(hook: Hook, input: Promise<HookInput>, moment: Moment, call?: string): Promise<Answer> {
    const { event } = hook;
    const report = (effect: HookAct['effect'], text: string): void =>
      moment.report({ event, hook: clean(hook.label), call, effect, text: clean(text) });
    const abandoned = new AbortController();
    const signal = AbortSignal.any([abandoned.signal, closing]);
    const abandon = (): void => abandoned.abort();
    let isAsync = false;

    async function listen(detach: () => void): Promise<Answer> {
      try {
        const given = await run(hook, await input, { epoch: moment.epoch, signal, detach });
        signal.throwIfAborted();
        const answer = narrow(event, given, isAsync);
        for (const { effect, text } of actsOf(answer)) report(effect, text);
        return answer;
      } catch (error) {
        if (!signal.aborted) report('failed', messageOf(error));
        const isGuard = event === 'PreToolUse';
        return isGuard ? { decision: 'block', reason: `The hook failed, so tell the user. ${messageOf(error)}` } : {};
      } finally {
        moment.signal.removeEventListener('abort', abandon);
      }
    }
    return new Promise((resolve, reject) => {
      function detach(): void {
        isAsync = true;
        moment.signal.removeEventListener('abort', abandon);
        resolve({});
      }
      moment.signal.addEventListener('abort', abandon);
      if (hook.isAsync) detach();
      listen(detach).then(resolve, reject);
    });
  }

  return async (occurrence, moment) => {
    const { event, names = [], actions = [], fields } = occurrence;
    const applies = ({ condition }: Hook): boolean =>
      !condition || actions.some((action) => rulesCovering(action, scope.project, condition).length > 0);
    const matching = withoutRepeats(
      hooks.filter((hook) => hook.event === event && hook.matches(names) && applies(hook)),
    );
    if (matching.length === 0) return {};
    moment.signal.throwIfAborted();
    setMaxListeners(0, moment.signal);
    const input = inputOf(occurrence);
    const answer = combine(await Promise.all(matching.map((hook) => consult(hook, input, moment, fields.tool_use_id))));
    moment.signal.throwIfAborted();
    return { ...answer, reason: clean(answer.reason ?? '') };
  };
}
