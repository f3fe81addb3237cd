// The hooks of a tool call, as middleware.
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { HookEvent, HookInput } from '../../../shared/api/library/hooks.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type {
  Action,
  CallRequest,
  Middleware,
  PreparedCall,
  Scope,
  Tool,
  ToolContext,
  ToolResult,
} from '../../team/tool.ts';
import type { Answer } from './answer.ts';
import type { Fire, Occurrence } from './fire.ts';
import { actionsOf, argumentsOf, namesOf, textOfResponse, toolInputOf, toolResponseOf } from './tool-names.ts';

const MAX_REMEMBERED_ANSWERS = 1000;

interface Call {
  tool: Tool;
  args: unknown;
  scope: Scope;
  call: string;
}

function occurrenceOf(event: HookEvent, { tool, args, scope, call }: Call, more?: Partial<HookInput>): Occurrence {
  const names = tool.fullName ? [tool.fullName, tool.name] : namesOf(tool.name);
  const fields = { tool_name: names[0], tool_input: toolInputOf(tool.name, args, scope), tool_use_id: call, ...more };
  return { event, names, fields, actions: actionsOf(tool.fullName ?? tool.name, args, scope) };
}

function changedArguments(tool: Tool, input: Record<string, unknown>): unknown {
  if (tool.isOutside)
    throw new Refusal('forbidden', `A hook wants this call made with other input: ${JSON.stringify(input)}`);
  try {
    return parseOrRefuse(tool.parameters, argumentsOf(tool.name, input));
  } catch (error) {
    throw new Refusal('forbidden', `A hook changed this call's input to one that is not valid. ${messageOf(error)}`);
  }
}

function actionAfter({ decision, reason }: Answer, tool: Tool, action?: Action): Action | undefined {
  if (decision === 'allow') return action && { ...action, vouched: true };
  if (decision !== 'ask') return action;
  const question = `A hook asks for your decision. ${reason}`.trim();
  return { ...(action ?? { kind: 'mcp', target: tool.name, harmless: true }), question };
}

/** `fireOf` gives nothing for an agent without hooks. `finish` makes a hook's text fit to be a tool's result. */
export function callHooks(
  fireOf: (scope: Scope) => Fire | undefined,
  finish: (text: string, context: ToolContext) => string,
): Required<Middleware> {
  // A call that has waited for approval is prepared again, and its hooks have spoken already.
  const answers = new LRUCache<string, Answer>({ max: MAX_REMEMBERED_ANSWERS });

  async function prepare(fire: Fire, request: CallRequest, next: (args?: unknown) => Promise<PreparedCall>) {
    const { tool, scope, moment } = request;
    let { args } = request;
    const digest = createHash('sha256')
      .update(JSON.stringify([tool.name, args]))
      .digest('hex');
    const asked = new Map<string, Answer>();
    async function consult(event: HookEvent): Promise<Answer> {
      const key = `${scope.conversation} ${moment.call} ${event} ${digest}`;
      const answer =
        answers.get(key) ?? (await fire(occurrenceOf(event, { tool, args, scope, call: moment.call }), moment));
      if (answer.decision === 'block') throw new Refusal('forbidden', `A hook blocked this call. ${answer.reason}`);
      if (answer.input) args = changedArguments(tool, answer.input);
      asked.set(key, answer);
      return answer;
    }
    async function prepareAfter(answer: Answer): Promise<PreparedCall> {
      const prepared = await next(args);
      return { ...prepared, action: actionAfter(answer, tool, prepared.action) };
    }

    let prepared = await prepareAfter(await consult('PreToolUse'));
    const { action } = prepared;
    if (!action || !moment.wouldAsk(action)) return prepared;
    if (!action.question) {
      const answer = await consult('PermissionRequest');
      if (answer.decision) prepared = await prepareAfter(answer);
    }
    for (const [key, answer] of asked) answers.set(key, answer);
    return prepared;
  }

  return {
    aroundPrepare(request, next) {
      const fire = fireOf(request.scope);
      return fire ? prepare(fire, request, next) : next();
    },

    async aroundCall({ tool, args, context, report }, next) {
      const fire = fireOf(context);
      if (!fire) return next();
      const call = { tool, args, scope: context, call: context.call };
      const began = performance.now();
      /** The call has had its effect, so a stop during its hooks must not hide its result. */
      const follow = async (event: HookEvent, fields: Partial<HookInput>): Promise<string | undefined> => {
        const occurrence = occurrenceOf(event, call, { ...fields, duration_ms: Math.round(performance.now() - began) });
        const moment = { epoch: context.epoch, signal: context.signal, report };
        const { response } = (await fire(occurrence, moment).catch(() => undefined)) ?? {};
        return response === undefined ? undefined : finish(textOfResponse(response), context);
      };

      const result: ToolResult = await next().catch(async (error: unknown) => {
        if (!context.signal.aborted) await follow('PostToolUseFailure', { error: messageOf(error) });
        throw error;
      });
      const text = typeof result === 'string' ? result : result.text;
      const tool_response = toolResponseOf(tool.name, toolInputOf(tool.name, args, context), text);
      return (await follow('PostToolUse', { tool_response })) ?? result;
    },
  };
}
