// A folder in the form of a Claude Code plugin: where its parts are, and what is wrong with it.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isObject } from '../../../shared/util/is-object.ts';
import { parseJsonc } from '../../platform/settings/jsonc/read.ts';
import { isInside, realPath } from '../../workspace/files/paths.ts';
import { causeOf, readText } from '../loader/files.ts';
import type { RefusedFile } from '../loader/walk.ts';
import { checkManifest, MANIFEST, type Manifest } from './manifest.ts';

/** Hooks by event, or MCP servers by name, as one file has them. Nothing in `value` is checked or filled in yet. */
export interface PluginConfig {
  file: string;
  value: Record<string, unknown>;
}

export interface PluginParts {
  /** What `${CLAUDE_PLUGIN_ROOT}` stands for. */
  folder: string;
  manifest: Manifest;
  /** The files and folders that hold each kind. */
  paths: Record<'roles' | 'skills' | 'commands', string[]>;
  hooks: PluginConfig[];
  mcpServers: PluginConfig[];
  refused: RefusedFile[];
}

export function readObject(file: string): Record<string, unknown> {
  const value = parseJsonc(readText(file)) ?? {};
  if (!isObject(value)) throw new Error('it must hold an object, between { and }');
  return value;
}

/** `entry` is what a marketplace says of the plugin. It never throws: a broken part is left out, and named in `refused`. */
export function readPlugin(folder: string, entry: Record<string, unknown> = {}): PluginParts {
  const manifestFile = join(folder, MANIFEST);
  const refused: RefusedFile[] = [];
  const refuse = (reason: string): void => void refused.push({ file: manifestFile, reason });

  function objectIn(file: string): Record<string, unknown> {
    try {
      return readObject(file);
    } catch (error) {
      refused.push({ file, reason: causeOf(error) });
      return {};
    }
  }

  function locate(path: string): string[] {
    const found = resolve(folder, path);
    if (!isInside(realPath(folder), realPath(found))) refuse(`the path ${path} leads outside the plugin`);
    else if (!existsSync(found)) refuse(`the path ${path} is missing`);
    else return [found];
    return [];
  }
  const usual = (path: string): string[] => (existsSync(join(folder, path)) ? locate(path) : []);

  const own = checkManifest(usual(MANIFEST).map(objectIn)[0] ?? {}, refuse);
  const listed = checkManifest(entry, refuse);
  const declared = <Field extends 'agents' | 'commands' | 'skills' | 'hooks' | 'mcpServers'>(field: Field) =>
    [own[field] ?? [], listed[field] ?? []].flat();

  /** Paths in the manifest take the place of the usual folder. */
  const pathsOf = (field: 'agents' | 'commands'): string[] =>
    own[field] || listed[field] ? declared(field).flatMap(locate) : usual(field);

  function skillPaths(): string[] {
    // Entries that share a marketplace's top folder each pick their own skills from it.
    const picksItsOwn = listed.skills && /^\.\/?$/.test(String(listed.source));
    const paths = [...(picksItsOwn ? [] : usual('skills')), ...declared('skills').flatMap(locate)];
    return paths.length === 0 && usual('SKILL.md').length > 0 ? [folder] : [...new Set(paths)];
  }

  /** The usual file counts beside those of the manifest. Each may wrap its content in the field's name. */
  function configsOf(field: 'hooks' | 'mcpServers', usualFile: string): PluginConfig[] {
    const given = declared(field);
    const files = new Set([...usual(usualFile), ...given.filter((item) => typeof item === 'string').flatMap(locate)]);
    return [
      ...[...files].map((file) => ({ file, value: objectIn(file) })),
      ...given.filter(isObject).map((value) => ({ file: manifestFile, value })),
    ].map(({ file, value }) => ({ file, value: isObject(value[field]) ? value[field] : value }));
  }

  const stated = Object.entries(own).filter(([, value]) => value !== undefined);
  return {
    folder,
    manifest: { ...listed, ...Object.fromEntries(stated) },
    paths: { roles: pathsOf('agents'), skills: skillPaths(), commands: pathsOf('commands') },
    hooks: configsOf('hooks', 'hooks/hooks.json'),
    mcpServers: configsOf('mcpServers', '.mcp.json'),
    refused,
  };
}
