import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { tempFolder, writeFiles } from './folders.ts';
import { needs } from './programs.ts';

/**
 * Has the user's own pnpm add a package to a project, as hard links to its store in `home`. The project gets the
 * archives of the packages `six` and `seven`, whose modules are those numbers.
 */
export function installWithPnpm(context, project, home, name = 'six') {
  for (const [each, number] of Object.entries({ six: 6, seven: 7 })) {
    const manifest = JSON.stringify({ name: each, version: '1.0.0' });
    const cwd = tempFolder({ 'package/package.json': manifest, 'package/index.js': `module.exports = ${number}` });
    const fixed = ['--mtime=2020-01-01', '--sort=name'];
    execFileSync('tar', ['czf', join(project, `${each}.tgz`), ...fixed, 'package'], { cwd });
  }
  writeFiles(project, { '.gitignore': 'node_modules\n' });
  const args = ['add', '--offline', '--config.package-import-method=hardlink', `./${name}.tgz`];
  execFileSync(needs(context, 'pnpm'), args, { cwd: project, env: { PATH: process.env.PATH, HOME: home } });
}
