// Reads a Seatbelt profile and says what it allows, by the order of rules that macOS is known to follow.

/** Nested arrays, in which a symbol is a string and a text is `{ text }`. Throws unless the parentheses balance. */
function parse(profile) {
  const stack = [[]];
  for (const [token, raw, escaped] of profile.matchAll(/;.*|#"([^"]*)"|"((?:[^"\\]|\\["\\])*)"|[()]|[\w*.-]+|\S/g)) {
    if (token === '(') stack.push([]);
    else if (token === ')') stack.at(-2).push(stack.pop());
    else if (raw !== undefined) stack.at(-1).push({ text: raw });
    else if (escaped !== undefined) stack.at(-1).push({ text: escaped.replace(/\\(.)/g, '$1') });
    else if (/^[\w*.-]+$/.test(token)) stack.at(-1).push(token);
    else if (!token.startsWith(';')) throw new Error(`A stray ${token}`);
  }
  if (stack.length !== 1) throw new Error('A list is not closed.');
  return stack[0];
}

function matches([name, ...args], request) {
  const { subject } = request;
  const text = args[0]?.text;
  switch (name) {
    case 'require-all':
      return args.every((filter) => matches(filter, request));
    case 'require-any':
      return args.some((filter) => matches(filter, request));
    case 'require-not':
      return !matches(args[0], request);
    case 'subpath':
      return subject === text || subject.startsWith(`${text}/`);
    case 'regex':
      return new RegExp(text, 's').test(subject);
    case 'sysctl-name-prefix':
      return subject.startsWith(text);
    case 'literal':
    case 'sysctl-name':
    case 'global-name':
      return subject === text;
    case 'target':
      return subject === args[0];
    case 'vnode-type':
      return request.type === args[0];
    case 'extension':
      return request.extension === text;
    case 'local':
    case 'remote':
      return args[0] === 'unix-socket'
        ? matches(args[1], request)
        : [subject, subject.replace(/\d+$/, '*')].includes(args[1].text);
    default:
      throw new Error(`An unknown filter: ${name}`);
  }
}

/** The last rule for the operation itself decides, or else the last for its family. With neither there is no answer. */
export function reader(profile) {
  const rules = parse(profile).toReversed();
  return (operation, subject, more) => {
    const applies = (name) => (rule) => {
      const filters = rule.filter(Array.isArray);
      return (
        rule.includes(name) && (filters.length === 0 || filters.some((filter) => matches(filter, { subject, ...more })))
      );
    };
    return (rules.find(applies(operation)) ?? rules.find(applies(operation.replace(/-\w+$/, '*'))))?.[0];
  };
}
