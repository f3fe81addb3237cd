import { z } from 'zod';
import type { ModelTest } from '../../../shared/api/models.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Model, ModelRequest } from '../../team/ports.ts';

const TIME_LIMIT_SECONDS = 30;

const REQUEST: ModelRequest = {
  system: 'This is a test of the connection.',
  messages: [{ role: 'user', text: 'Call the tool `confirm` with the word "ready". Say nothing else.' }],
  tools: [{ name: 'confirm', description: 'Confirms the connection.', parameters: z.object({ word: z.string() }) }],
};

/** Checks that a model answers and calls tools, without which it cannot be part of a team. */
export async function tryModel(model: Model): Promise<ModelTest> {
  const signal = timeoutSignal(TIME_LIMIT_SECONDS * 1000);
  try {
    const { calls } = await model.stream(REQUEST, () => {}, signal);
    if (calls.some((call) => call.tool === 'confirm'))
      return { ok: true, message: 'The model answered and can call tools.' };
    const advice = 'Choose a model that can, or turn on tool calling in its server.';
    return { ok: false, message: `The model answered, but did not call a tool when asked to. ${advice}` };
  } catch (error) {
    const late = `The model did not finish a short reply in ${TIME_LIMIT_SECONDS} s. If it is still loading, test again.`;
    return { ok: false, message: signal.aborted ? late : messageOf(error) };
  }
}
