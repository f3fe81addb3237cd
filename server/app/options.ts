import type { PermissionMode } from '../../shared/protocol/names.ts';
import type { FeatureFactory } from './feature.ts';

export interface Options {
  data: string;
  host: string;
  port: number;
  /** Where a reverse proxy serves it. */
  publicUrl?: string;
  workspace: string;
  roles: string[];
  skills: string[];
  workflows: string[];
  permissions?: PermissionMode;
  /** The server lasts for one command, such as `muster run`. */
  passing?: boolean;
  /** From a program that embeds Muster: its own features, and variables to read in place of the process's. */
  extend?: FeatureFactory;
  env?: NodeJS.ProcessEnv;
}
