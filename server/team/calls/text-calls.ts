// A model's server sometimes fails to recognise a call, and passes it on as text in the markup of the model's template.
// Such text can also be a quotation. So it runs only if it is the whole reply, and the agent has not read the like.
import { isObject } from '../../../shared/util/is-object.ts';
import type { ModelCall, ModelRequest } from '../ports.ts';
import { ARGUMENT_KEYS, JSON_STRING, parseLooseJson, toolMeant } from './repair.ts';

type TextCall = Omit<ModelCall, 'providerId'>;
interface Parsed {
  calls: TextCall[];
  rest: string;
}

/** Where the markup of a call begins, also in forms that are not parsed here. */
const OPENER =
  /<\|?(\w+:)?tool_calls?\|?>|<function(_calls?>|=)|<invoke name=|<[|｜]+(DSML|tool[_▁]call|python_tag)|\[TOOL_(CALLS|REQUEST)\]|<\|(start|channel)\|>[^\n]{0,60}to=functions\./i;
/** The tags and special tokens around calls, which say nothing themselves. */
const WRAPPING =
  /^(\s*(<\/?(\w+:)?(tool_calls?|function_calls?|tools)>|<[|｜][\w▁]+[|｜]>|\[(END_)?TOOL_[A-Z]+\]))*\s*/i;
/** Markdown's ways to quote: a fenced block, a code span and a line after `>`. */
const QUOTED = /^[ \t]*(```|~~~).*?(^[ \t]*\1|(?!.))|`[^`\n]+`|^ {0,3}>[^\n]*/gms;
const IN_CODE_BLOCK = /^```\w*\n(.*)```$/s;

/**
 * What a reply without calls of its own comes to: the calls that it spells out, `unclear` if it may have meant one that
 * cannot safely be run, or nothing if it is only words.
 */
export function callsInText(
  { text, reasoning }: { text: string; reasoning: string },
  { tools, messages }: ModelRequest,
): TextCall[] | 'unclear' | undefined {
  const reply = text.trim();
  if (!reply) return OPENER.test(reasoning) ? 'unclear' : undefined;

  function wholeCalls(source: string): TextCall[] | undefined {
    const calls = parseCalls(source);
    // Without markup, JSON is a call only if it names a tool.
    return calls && (OPENER.test(source) || calls.every(({ tool }) => toolMeant(tools, tool))) ? calls : undefined;
  }
  const calls = wholeCalls(reply);
  if (calls) {
    const read = messages.flatMap((message) => (message.role === 'assistant' ? [] : lettersOf(message.text)));
    const names = calls.map(({ tool }) => toolMeant(tools, tool)?.name ?? tool);
    return names.some((name) => read.some((letters) => holdsCallOf(name, letters))) ? 'unclear' : calls;
  }
  if (wholeCalls(IN_CODE_BLOCK.exec(reply)?.[1] ?? '')) return 'unclear';

  const words = reply.replace(QUOTED, '').trim();
  const start = words.search(OPENER);
  // A tag in the middle of a sentence is only being talked about.
  const opensLine = start >= 0 && words.slice(words.lastIndexOf('\n', start) + 1, start).trim() === '';
  const lastLine = words.slice(words.lastIndexOf('\n') + 1);
  return opensLine || (start >= 0 && /[>}\]]$/.test(words)) || wholeCalls(lastLine) ? 'unclear' : undefined;
}

/** Line numbers, escapes and layout differ between a text and its quotation, so only letters are compared. */
const lettersOf = (text: string): string =>
  text
    .replace(/\\[nrt]|&#?\w{1,6};/g, '')
    .toLowerCase()
    .replace(/[^a-z]+/g, '');

/** In every form, one of a few words stands just before the tool's name. */
function holdsCallOf(tool: string, letters: string): boolean {
  const before = '(name|function|toolcalls?(begin)?|pythontag|toolrequest)(s|functions?|tools?|defaultapi)?';
  return new RegExp(before + lettersOf(tool)).test(letters);
}

/** Undefined unless `text` is nothing but complete calls. */
function parseCalls(text: string): TextCall[] | undefined {
  const calls: TextCall[] = [];
  // DeepSeek's tags are the usual ones with a prefix.
  let rest = text.replace(/(<\/?)[|｜]+DSML[|｜]+/g, '$1').replace(WRAPPING, '');
  while (rest) {
    const parsed = jsonCalls(rest) ?? nameThenJson(rest) ?? taggedCall(rest);
    if (!parsed) return undefined;
    calls.push(...parsed.calls);
    rest = parsed.rest.replace(WRAPPING, '');
  }
  return calls.length > 0 ? calls : undefined;
}

/** `{"name": "read_file", "arguments": {…}}`, or a list of such: Hermes, Qwen, Llama and LM Studio. */
function jsonCalls(text: string): Parsed | undefined {
  const { value, rest } = leadingJson(text);
  const calls = [value].flat().map((item) => {
    const { id, type, function: inner, ...outer } = isObject(item) ? item : {};
    const { name, ...others } = isObject(inner) ? inner : outer;
    const [key = '', another] = Object.keys(others);
    const isCall = typeof name === 'string' && ARGUMENT_KEYS.includes(key) && another === undefined;
    return isCall ? { tool: name, arguments: JSON.stringify(others[key]) } : undefined;
  });
  return calls.every((call) => call !== undefined) ? { calls, rest } : undefined;
}

/** `read_file[ARGS]{…}` or `<function=read_file>{…}</function>`: Mistral, Kimi, DeepSeek and Llama. */
function nameThenJson(text: string): Parsed | undefined {
  const head = /^(?:([\w.:-]+)\s*(?:\[ARGS\]|<[|｜][\w▁]+[|｜]>)|<function=([\w.:-]+)>)\s*/.exec(text);
  if (!head) return undefined;
  const { value, rest } = leadingJson(text.slice(head[0].length));
  const call = { tool: head[1] ?? head[2] ?? '', arguments: JSON.stringify(value) };
  return isObject(value) ? { calls: [call], rest: rest.replace(/^\s*<\/function>/, '') } : undefined;
}

/** A tag for each argument: Qwen Coder, then DeepSeek and MiniMax, then GLM. Each value is text until it is repaired. */
const TAGGED_FORMS = [
  {
    head: /^<function=([\w.:-]+)>/,
    field: /^\s*<parameter=([^>\n]+)>\n?(.*?)\n?<\/parameter>/s,
    end: /^\s*<\/function>/,
  },
  {
    head: /^<invoke name="([\w.:-]+)">/,
    field: /^\s*<parameter name="([^"\n]+)"[^>\n]*>(.*?)<\/parameter>/s,
    end: /^\s*<\/invoke>/,
  },
  {
    head: /^([\w.:-]+)/,
    field: /^\s*<arg_key>([^<]+)<\/arg_key>\s*<arg_value>(.*?)<\/arg_value>/s,
    end: /^\s*<\/tool_call>/,
  },
];

function taggedCall(text: string): Parsed | undefined {
  const form = TAGGED_FORMS.find(({ head }) => head.test(text));
  if (!form) return undefined;
  const tool = form.head.exec(text)?.[1] ?? '';
  const fields: [string, string][] = [];
  let rest = text.replace(form.head, '');
  for (let field = form.field.exec(rest); field; field = form.field.exec(rest)) {
    const [whole, name = '', value = ''] = field;
    // A value whose closing tag is missing has swallowed the next one.
    if (/<parameter[= ]|<arg_key>/.test(value)) return undefined;
    fields.push([name, value]);
    rest = rest.slice(whole.length);
  }
  const call = { tool, arguments: JSON.stringify(Object.fromEntries(fields)) };
  return form.end.test(rest) ? { calls: [call], rest: rest.replace(form.end, '') } : undefined;
}

/** The object or list that `text` begins with. */
function leadingJson(text: string): { value?: unknown; rest: string } {
  if (!/^[{[]/.test(text)) return { rest: text };
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(new RegExp(`${JSON_STRING.source}|[{}[\\]]`, 'gs'))) {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (depth === 0) return { value: parseLooseJson(text.slice(0, index + 1)), rest: text.slice(index + 1) };
  }
  return { rest: text };
}
