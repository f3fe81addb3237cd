// A job is a folder of `jobs/`: a `project` to work on, and a `job.mjs` with the task and its hidden check.
import { cpSync, readdirSync } from 'node:fs';
import { projectAt } from './checking.mjs';

const FOLDER = new URL('jobs/', import.meta.url);

/** The jobs of these names, or all if there are none. */
export function loadJobs(names) {
  const all = readdirSync(FOLDER);
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no job "${unknown}". Choose among ${all.join(', ')}.`);
  const load = async (name) => ({ name, ...(await import(new URL(`${name}/job.mjs`, FOLDER))) });
  return Promise.all((names.length > 0 ? names : all).map(load));
}

export const taskForTeam = ({ task, forTheTeam }) => (forTheTeam ? `${task} ${forTheTeam}` : task);

export function setUp(job, workspace) {
  cpSync(new URL(`${job.name}/project`, FOLDER), workspace, { recursive: true });
  const project = projectAt(workspace);
  project.git('init', '-b', 'main');
  project.git('add', '.');
  project.git('commit', '-m', 'Start the project');
  job.prepare?.(project);
}

/** What the hidden check finds wrong, if anything. */
export function faultIn(job, workspace) {
  try {
    job.check(projectAt(workspace));
  } catch (error) {
    return error.message;
  }
}
