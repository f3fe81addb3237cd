// The variables that a command gets.
import { isAbsolute } from 'node:path';
import { CREDENTIAL_NAME, commandEnvironment } from '../../platform/secrets/secrets.ts';

/** Nobody is there to close an editor, leave a pager or answer a prompt. */
const UNATTENDED = {
  TERM: 'dumb',
  EDITOR: 'true',
  VISUAL: 'true',
  // Vim waits even when its input has ended. This lets it run its `-c` commands first.
  VIMINIT: 'autocmd VimEnter * cquit',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  GH_PROMPT_DISABLED: '1',
  SSH_ASKPASS_REQUIRE: 'never',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  PIP_NO_INPUT: '1',
  DEBIAN_FRONTEND: 'noninteractive',
};
/** These would lead a program to the user's editor, pager, terminal or password dialog after all. */
const ATTENDED = /_EDITOR$|PAGER$|_ASKPASS$|^GPG_TTY$/;
/** As settings, they outrank the user's files and still yield to a command's own `git -c`. */
const GIT_EDITORS = ['core.editor', 'sequence.editor'];

const ADDRESS_WITH_LOGIN = /:\/\/[^/\s]*:[^/\s]*@/;
/** These name folders, sockets and proxies of the host, which a sandbox does not have. */
const HOST_PLACE =
  /^(TMPDIR|TMP|TEMP|XDG_\w+|SSH_\w+|DBUS_\w+|DISPLAY|WAYLAND_DISPLAY|GIT_CONFIG_\w+|\w+_proxy|npm_config_(globalconfig|noproxy))$/i;
/** Folders that tools write to. Without these variables they use the conversation's own home folder. */
const WRITTEN_FOLDER = /CACHE|^(CARGO_(HOME|TARGET_DIR)|GO(PATH|BIN|TMPDIR)|(GRADLE|MAVEN)_USER_HOME|COREPACK_HOME)$/i;

type Variable = [name: string, value: string | undefined];

function unattended(variables: Variable[]): NodeJS.ProcessEnv {
  const environment = Object.fromEntries(variables.filter(([name]) => !ATTENDED.test(name)));
  let count = Number(environment.GIT_CONFIG_COUNT) || 0;
  for (const key of GIT_EDITORS) {
    environment[`GIT_CONFIG_KEY_${count}`] = key;
    environment[`GIT_CONFIG_VALUE_${count++}`] = 'true';
  }
  return { ...environment, ...UNATTENDED, GIT_CONFIG_COUNT: `${count}` };
}

const isCredential = ([name, value = '']: Variable): boolean =>
  CREDENTIAL_NAME.test(name) || ADDRESS_WITH_LOGIN.test(value);
const isHostPlace = ([name, value = '']: Variable): boolean =>
  HOST_PLACE.test(name) || (WRITTEN_FOLDER.test(name) && isAbsolute(value));
const inherited = (secrets: readonly string[]): Variable[] => Object.entries(commandEnvironment(secrets));

export const unconfinedEnvironment = (secrets: readonly string[]): NodeJS.ProcessEnv => unattended(inherited(secrets));

export const sandboxEnvironment = (secrets: readonly string[]): NodeJS.ProcessEnv =>
  unattended(inherited(secrets).filter((variable) => !isCredential(variable) && !isHostPlace(variable)));

/** The names of the user's credentials that only a command outside the sandbox gets. */
export const withheldVariables = (secrets: readonly string[]): string[] =>
  inherited(secrets).flatMap((variable) => (isCredential(variable) ? [variable[0]] : []));

/** A later value replaces an earlier one, except that lists of options, such as MAVEN_OPTS, add up. */
export function mergeEnvironments(...environments: (NodeJS.ProcessEnv | undefined)[]): NodeJS.ProcessEnv {
  const merged: NodeJS.ProcessEnv = {};
  for (const [name, value] of environments.flatMap((each) => Object.entries(each ?? {})))
    merged[name] = name.endsWith('_OPTS') && merged[name] ? `${merged[name]} ${value}` : value;
  return merged;
}
