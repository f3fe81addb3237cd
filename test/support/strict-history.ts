/** Why a real provider would refuse these Chat Completions messages, if it would. */
export function historyFault(messages) {
  let unanswered = [];
  for (const [index, message] of messages.entries()) {
    if ((message.role === 'system') !== (index === 0)) return 'there must be one system message, and it must be first';
    if (message.role === 'tool') {
      if (!unanswered.includes(message.tool_call_id)) return `message ${index} is a result without its call`;
      unanswered = unanswered.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (unanswered.length > 0) return `a call before message ${index} has no result`;
    if (message.role === messages[index - 1]?.role) return `message ${index} does not alternate`;
    const calls = message.tool_calls ?? [];
    if (!(Array.isArray(message.content) || message.content?.trim()) && calls.length === 0)
      return `message ${index} is empty`;
    for (const call of calls) {
      try {
        JSON.parse(call.function.arguments);
      } catch {
        return `message ${index} has arguments that are not JSON`;
      }
    }
    unanswered = calls.map((call) => call.id);
  }
  if (unanswered.length > 0) return 'the last call has no result';
  if (messages[1]?.role !== 'user') return 'the user must speak first';
  return messages.at(-1).role === 'assistant' ? 'the last message is the assistant’s' : undefined;
}
