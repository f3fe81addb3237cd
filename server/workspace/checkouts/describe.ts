// What an agent is told of the checkout that it works in.
import { type Scope, TEAM_CHECKOUT } from '../../team/tool.ts';
import { nameSome } from '../files/paths.ts';
import type { Checkout } from './checkout.ts';

const describeBranch = ({ project }: Scope, { branch }: Checkout): string[] => [
  `The team works on the branch ${branch}, in a checkout of ${project} with dependencies of its own. It lacks what the user had not committed.`,
  'The user reviews the changes, and commits, pushes or applies them. Stay on this branch, with no need to commit.',
];

function describeIsolation({ ownsCheckout, project }: Scope, { at, branch }: Checkout): string[] {
  const when = ownsCheckout ? 'you give your result' : 'the member that it was made for gives its result';
  return [
    `You work in an isolated checkout on the branch ${branch}: a copy of ${project} as it was at ${at}, with dependencies of its own.`,
    `Its files are merged into the project when ${when}, with no need to commit. Ignored files are not. Commits are kept on the branch. They leave out the files that the project's git does not track yet, unless you \`git add -f\` one.`,
  ];
}

/** A member's work has no checkpoints until it is merged. */
export const describeReplaced = ({ restored }: Checkout): string[] =>
  restored ? ['The first checkout for this task was deleted, with all the work in it that was not committed.'] : [];

export const DELETED_UNMERGED =
  'Nothing was merged. The checkout for this task was deleted, with all the work in it that was not committed.';

export function describeRestored({ restored, at }: Checkout): string[] {
  if (!restored) return [];
  const lost = restored.lacking.length > 0 ? `, and so are the team's changes to ${nameSome(restored.lacking)}` : '';
  return [
    `The checkout's folder was deleted, and was made again at ${at} from the branch and the checkpoints.`,
    `What commands had installed, and their ignored or very large files, are gone${lost}. Check git status, and tell the user.`,
  ];
}

export function describeCheckout(scope: Scope, checkout: Checkout): string {
  const { leftOut, large } = checkout;
  return [
    ...(scope.checkout === TEAM_CHECKOUT
      ? [...describeBranch(scope, checkout), ...describeRestored(checkout)]
      : [...describeIsolation(scope, checkout), ...describeReplaced(checkout)]),
    ...(leftOut.length > 0
      ? [`Ignored or sensitive, so a command gets these only through \`read\`: ${nameSome(leftOut)}.`]
      : []),
    ...(large.length > 0 ? [`Too large to copy or merge, so only commands can read them: ${nameSome(large)}.`] : []),
  ].join(' ');
}
