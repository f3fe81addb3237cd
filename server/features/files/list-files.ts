import { basename } from 'node:path';
import { runInNewContext } from 'node:vm';
import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import { openPermissions } from '../../library/set-up/permissions.ts';
import { lazyPackage } from '../../platform/lazy-package.ts';
import type { Tool } from '../../team/tool.ts';
import { plainForm } from '../../workspace/files/lookalikes.ts';
import { namesListed, ripgrep } from '../../workspace/files/ripgrep.ts';

const picomatch = lazyPackage<typeof import('picomatch')>('picomatch');

const parameters = z.object({
  pattern: z.string().describe('Such as src/**/*.ts. Without a slash it matches names at any depth'),
  path: z.string().optional().describe('Folder to start from'),
});

/** Ripgrep's own globs are no use here, because they bring ignored files back. */
function matching(files: string[], start: string, pattern: string): string[] {
  // Parentheses may be a group, or part of a name such as app/(auth).
  const plain = plainForm(pattern);
  const isMatch = picomatch()([plain, plain.replace(/(?<!\\)[()]/g, '\\$&')], { dot: true, posix: true });
  const fromStart = (file: string) => (start ? file.slice(start.length + 1) || basename(file) : file);
  const nameOf = pattern.includes('/') ? fromStart : basename;
  const filter = () => files.filter((file) => isMatch(plainForm(nameOf(file))));
  try {
    // A glob can backtrack for hours, and only a script's timeout interrupts that.
    return runInNewContext('filter()', { filter }, { timeout: 2000 });
  } catch {
    throw new Error('The pattern takes too long to match. Use fewer wildcards.');
  }
}

/** Unlike a glob, a file type respects ignore rules. For a simple pattern, it lets ripgrep drop most names itself. */
function typeOptions(pattern: string): string[] {
  const [, name] = /^(?:[\w.*-]+\/)*([\w.*-]+(?:\{\w+(?:,\w+)+\})?)$/.exec(pattern) ?? [];
  // A hyphen may stand for a dash that looks like it.
  return name && !name.includes('**') ? [`--type-add=wanted:${name.replace(/\**-[-*]*/g, '*')}`, '--type=wanted'] : [];
}

export const listFiles = ({ dataFolder, use }: Host): Tool<z.infer<typeof parameters>> => ({
  name: 'list_files',
  description: 'List the files that match a glob. Skips what .gitignore ignores.',
  parameters,
  access: 'read',
  prepare: ({ pattern, path = '.' }) => ({
    async run(context) {
      if (/^(\/|\.\.\/)/.test(pattern)) throw new Error('Give the folder as path, and a pattern relative to it.');
      const { output, start, warning } = await ripgrep(['--files', ...typeOptions(pattern)], path, context, dataFolder);
      const permissionFor = use(openPermissions).readPermissionOf(context);
      const files = matching(namesListed(output), start, pattern || '*').filter(
        (file) => permissionFor(file) !== 'deny',
      );
      const none = `No files match in ${start || 'the workspace'}. Ignored files are skipped unless path names their folder.`;
      return warning + (files.sort().join('\n') || none);
    },
  }),
});
