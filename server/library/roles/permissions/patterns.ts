// Other tools' ways of writing a scope, as the patterns of Muster's rules. Undefined is a scope that no rule can express.
import type { WorkToolName } from '../../../../shared/protocol/names.ts';
import type { ActionKind } from '../../../../shared/protocol/rules.ts';

export interface Written {
  resource: string;
  /** It is in opencode's dialect, where `*` matches any text, slashes and all. */
  opencode?: boolean;
}

/** `wide` asks for the widest reading of a scope, which is the safe one for a denial. */
type Translate = (written: Written, wide: boolean) => string[] | undefined;

const commands: Translate = ({ resource, opencode }) => {
  // Rules match the words of one simple command.
  if (/[|&;<>`$?"'\\]/.test(resource)) return undefined;
  const patterns = opencode ? [resource] : resource.split(/(?<=\*),/).map((one) => one.replace(/:\*$/, ' *'));
  return patterns.map((pattern) => pattern.trim().replace(/\s+/g, ' '));
};

const paths: Translate = ({ resource, opencode }, wide) => {
  const isOutside = (opencode ? /^\// : /^\/\//).test(resource) || (resource.startsWith('~') && !wide);
  if (isOutside || /^(!|\.\.\/|\$)|[,\\]/.test(resource.replace(/\{[^{}]*\}/g, ''))) return undefined;
  let glob = resource.replace(/^[.~]?\//, '').replace(/\/$/, '/**');
  if (opencode) glob = glob.replace(/\/\*(?=[^*/])/g, '/**/*').replace(/\/\*$/, '/**');
  const isAnywhere = /^\*[^/]*$/.test(resource) || (wide && /^(~|[^/]*\/?$)/.test(resource));
  if (isAnywhere || (wide && /^\*(?!\*)/.test(glob))) return [`**/${glob}`];
  // A rule with no slash would match in every folder.
  return [glob.includes('/') ? glob : `./${glob}`];
};

const hosts: Translate = ({ resource }) =>
  /^domain:\s*((?:\*\.)?[\w.-]+(?::\d+)?|\*)$/.exec(resource.toLowerCase())?.slice(1);

/** opencode's scope for a search is the text that is sought, which no rule judges. */
const searches: Translate = (written, wide) => (written.opencode ? undefined : paths(written, wide));

/** The tools that are judged by the same rules. */
export const FAMILIES: { kinds: ActionKind[]; tools: Partial<Record<WorkToolName, Translate>> }[] = [
  { kinds: ['read'], tools: { read_file: paths, list_files: searches, search_files: searches } },
  { kinds: ['write'], tools: { edit_file: paths, write_file: paths } },
  { kinds: ['command'], tools: { run_command: commands } },
  { kinds: ['host', 'private-host'], tools: { web_fetch: hosts, browser: hosts } },
  { kinds: [], tools: { web_search: () => undefined } },
];
