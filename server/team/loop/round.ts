import type { Channel } from '../../../shared/protocol/frames.ts';
import { USER } from '../../../shared/protocol/names.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { unwrapCall } from '../calls/hidden-tools.ts';
import { asMeant, type MeantReply } from '../calls/slips.ts';
import { toolsOf } from '../calls/toolbox.ts';
import { type Compaction, planCompaction } from '../context/compaction.ts';
import { newsFor, systemPrompt } from '../context/prompts.ts';
import { gatesOn } from '../decisions/gates.ts';
import { sendBack } from '../decisions/results.ts';
import { screenReply } from '../decisions/screen-reply.ts';
import { notify } from '../mail/mail.ts';
import { type Equipment, ModelError, type ModelReply, type ModelRequest } from '../ports.ts';
import type { Stream, Team } from '../team.ts';
import { repeatWarning } from './limits.ts';
import { asModelError, nextAttempt } from './retry.ts';
import { fail } from './stop.ts';
import { finishRound } from './streams.ts';
import { endTurn } from './turn.ts';

/** No real reply comes near this many characters, but a broken model can stream for ever. */
const MAX_REPLY_LENGTH = 2_000_000;

const CUT_OFF = {
  error: 'The reply reached the model’s output limit.',
  advice: 'Your reply reached the output limit, so none of its calls ran. Go on in smaller steps.',
};
const CALL_AS_TEXT = {
  error:
    'The model wrote a tool call as text, so nothing ran. If it keeps on, check that its server parses tool calls.',
  advice:
    'You wrote a tool call as text, so nothing ran and your reply went to nobody. If you meant it, call the tool now, with no other words. If you were quoting, reply again with the quotation in a code block, after a sentence of your own.',
};

/** Makes one attempt at a model call: the agent's next reply or, if its history is too long, a summary of that. */
export function startRound(team: Team, agent: Agent, equipment: Equipment): void {
  const model = team.modelOf(agent);
  const history = team.historyOf(agent);
  const { driver } = equipment;
  const clears = (!driver && history.isWorthClearing()) || undefined;
  const compaction = driver || clears ? undefined : planCompaction(history, model.contextWindow, agent.attempts);
  const round = team.state.counts.rounds + 1;
  const opening = compaction
    ? { summary: true }
    : {
        news: driver?.isDeaf?.() ? undefined : newsFor(team, agent, equipment),
        warning: repeatWarning(team, agent),
        clears,
      };
  const tools = toolsOf(team, agent, history.setup, equipment);
  const names = tools.map(({ name }) => name);
  team.record({
    type: 'round.started',
    agent: agent.name,
    round,
    model: model.name,
    window: model.contextWindow,
    tools: names.join() === history.tools?.join() ? undefined : names,
    outside: driver && true,
    ...opening,
  });
  const { setup, messages } = history;
  const usual: ModelRequest = {
    system: systemPrompt(agent, history),
    messages,
    tools,
    thinking: agent.thinking ?? setup.thinking,
    sampling: setup.sampling,
    cacheKey: `${team.journal.conversation} ${agent.name}`,
    urgent: agent.owesWord === USER && agent.retryAt === undefined,
  };
  const request = compaction?.request(usual) ?? usual;

  const draft = { agent: agent.name, round, text: '', reasoning: '', tool: '' };
  const gates = compaction ? [] : gatesOn(equipment, 'output');
  const stream: Stream = {
    draft,
    model,
    withheld: Boolean(compaction) || gates.length > 0,
    abort: new AbortController(),
    launched: false,
  };
  const { signal } = stream.abort;
  team.streams.set(agent.name, stream);

  // Whoever aborts a stream finishes its round, so nothing that comes from it afterwards counts.
  const conclude = (conclusion: () => void): void => {
    if (!signal.aborted) team.decide(conclusion);
  };
  const onDelta = (channel: Channel, text: string): void => {
    if (signal.aborted) return;
    if (stream.withheld) draft[channel] += text;
    else team.feed.write(draft, channel, text);
    if (draft[channel].length <= MAX_REPLY_LENGTH) return;
    conclude(() =>
      retryOrFail(team, agent, new ModelError('fatal', 'The model wrote over two million characters in one reply.')),
    );
    stream.abort.abort();
  };

  /** Resolves with what is then to be decided. */
  async function attempt(): Promise<() => void> {
    await team.journal.committed();
    signal.throwIfAborted();
    stream.launched = true;
    const { epoch, rewinds } = team.state;
    const at = Date.now();
    const given = await (driver
      ? driver.stream({ ...request, epoch, rewinds: rewinds.length }, onDelta, signal)
      : model.stream(request, onDelta, signal));
    if (compaction) return () => acceptSummary(team, agent, given, draft.text, compaction);
    const { refresh } = given;
    if (refresh && !signal.aborted) team.cachedRequests.set(agent.name, { round, model, at, refresh, refreshes: 0 });
    if (given.cutOff) return () => askAgain(team, agent, CUT_OFF, given);
    const meant: MeantReply = driver ? given : asMeant(request, given, draft, round);
    const reply = { ...meant, calls: meant.calls.map((call) => unwrapCall(equipment, call)) };
    if (reply.unclear) return () => askAgain(team, agent, CALL_AS_TEXT, given);
    if (gates.length === 0) return () => acceptReply(team, agent, reply);

    const text = reply.callsInText ? '' : draft.text;
    const screened = await screenReply(team, agent, equipment, { text, calls: reply.calls }, signal);
    return () => {
      if ('blocked' in screened) {
        finishRound(team, agent, { discarded: true, usage: reply.usage });
        sendBack(team, agent, 'reply', screened.blocked);
        return;
      }
      // Reasoning is not screened, so neither it nor the provider's copy of the reply is kept.
      stream.withheld = false;
      stream.draft = { ...draft, text: '', reasoning: '' };
      if (screened.text) team.feed.write(stream.draft, 'text', screened.text);
      acceptReply(team, agent, { ...reply, calls: screened.calls, replay: undefined });
    };
  }
  attempt().then(conclude, (error: unknown) => conclude(() => retryOrFail(team, agent, error)));
}

/** Keeps a reply in the history, but lets it neither call a tool nor end the turn. */
function askAgain(team: Team, agent: Agent, { error, advice }: typeof CUT_OFF, { usage }: ModelReply): void {
  finishRound(team, agent, { interrupted: true, error, usage });
  if (agent.attempts >= team.world.limits().attempts)
    fail(team, agent, `${error} That happened ${agent.attempts} times in a row.`);
  else notify(team, agent.name, advice);
}

function acceptReply(team: Team, agent: Agent, { calls, usage, replay, warning, callsInText }: MeantReply): void {
  const { owesWord } = agent;
  const numbered = calls.map((call, index) => ({ call: `C${agent.round?.number}-${index + 1}`, ...call }));
  const round = finishRound(team, agent, { calls: numbered, callsInText, usage, replay, warning });
  if (calls.length === 0) endTurn(team, agent, round, owesWord);
}

function acceptSummary(
  team: Team,
  agent: Agent,
  { usage, cutOff, calls }: ModelReply,
  text: string,
  plan: Compaction,
): void {
  if (cutOff || calls.length > 0 || !text.trim() || text.length > plan.longestSummary) {
    retryOrFail(
      team,
      agent,
      new ModelError('temporary', 'The model gave no complete summary of the earlier work in the room that it has.'),
    );
    return;
  }
  finishRound(team, agent, { usage });
  team.record(plan.outcome(agent.name, text));
}

function retryOrFail(team: Team, agent: Agent, thrown: unknown): void {
  const error = asModelError(thrown);
  const { busy } = error.details;
  const earlier = busy ? (agent.busyAttempts ?? 0) : agent.attempts;
  const { retryAt, failure } = nextAttempt(error, earlier + 1, team.world.limits().attempts);
  finishRound(team, agent, {
    discarded: true,
    error: error.message,
    overflow: error.kind === 'overflow' || undefined,
    retryAt,
    busy: (busy && retryAt !== undefined) || undefined,
    usage: error.details.refused ? { input: 0, cached: 0, output: 0, estimated: false } : undefined,
  });
  if (failure !== undefined) fail(team, agent, failure);
}
