// The folders that nothing on PATH leads to, because a compiled program picks a version from them as it runs.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Each is the variable that moves it, its usual place in the home folder, and the part that is needed. */
const FOLDERS: [variable: string, usual: string, part?: string][] = [
  ['RUSTUP_HOME', '.rustup'],
  ['NVM_DIR', '.nvm'],
  ['FNM_DIR', '.local/share/fnm'],
  ['VOLTA_HOME', '.volta'],
  ['MISE_DATA_DIR', '.local/share/mise', 'installs'],
  ['ASDF_DATA_DIR', '.asdf', 'installs'],
  ['SDKMAN_DIR', '.sdkman', 'candidates'],
  ['UV_PYTHON_INSTALL_DIR', '.local/share/uv/python'],
  ['CONDA_ENVS_PATH', '.conda/envs'],
  ['PLAYWRIGHT_BROWSERS_PATH', '.cache/ms-playwright'],
];

/** The folder that `variable` names, or else `usual` in the home folder. */
export function folderOf(variable: string, usual: string): string {
  const named = process.env[variable];
  return named && isAbsolute(named) ? join(named, '.') : join(homedir(), usual);
}

export const versionFolders = (): string[] => [
  ...FOLDERS.map(([variable, usual, part = '']) => join(folderOf(variable, usual), part)),
  join(homedir(), '.tool-versions'),
];
