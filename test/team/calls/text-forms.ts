const json = (tool, args) => JSON.stringify({ name: tool, arguments: args });
const each = (args, tag) =>
  Object.entries(args)
    .map(([key, value]) => tag(key, value))
    .join('\n');

/** How each family of models spells a call, for a server that fails to parse it. */
export const FORMS = {
  hermes: (tool, args) => `<tool_call>\n${json(tool, args)}\n</tool_call>`,
  unclosed: (tool, args) => `<tool_call>${json(tool, args)}`,
  bare: json,
  llama: (tool, args) => `<|python_tag|>${JSON.stringify({ type: 'function', name: tool, parameters: args })}`,
  'llama-tag': (tool, args) => `<function=${tool}>${JSON.stringify(args)}</function>`,
  'lm-studio': (tool, args) => `[TOOL_REQUEST]${json(tool, args)}[END_TOOL_REQUEST]`,
  mistral: (tool, args) => `[TOOL_CALLS]${tool}[ARGS]${JSON.stringify(args)}`,
  'mistral-list': (tool, args) => `[TOOL_CALLS] [${json(tool, args)}]`,
  kimi: (tool, args) =>
    `<|tool_calls_section_begin|><|tool_call_begin|>functions.${tool}:0<|tool_call_argument_begin|>${JSON.stringify(args)}<|tool_call_end|><|tool_calls_section_end|>`,
  qwen: (tool, args) =>
    `<function=${tool}>\n${each(args, (key, value) => `<parameter=${key}>\n${value}\n</parameter>`)}\n</function>\n</tool_call>`,
  deepseek: (tool, args) =>
    `<｜DSML｜invoke name="${tool}">\n${each(args, (key, value) => `<｜DSML｜parameter name="${key}" string="true">${value}</｜DSML｜parameter>`)}\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>`,
  glm: (tool, args) =>
    `<tool_call>${tool}\n${each(args, (key, value) => `<arg_key>${key}</arg_key><arg_value>${value}</arg_value>`)}</tool_call>`,
};
