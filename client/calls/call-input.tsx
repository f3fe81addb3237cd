import { memo, type ReactNode } from 'react';
import { type AnyCall, shownArguments } from './describe.ts';
import { Diff } from './diff.tsx';
import { Exact } from './exact.tsx';

/** All of a call's arguments: a command as a prompt line, a change as a diff, and the rest by name. With `titled`, a title has already named the file. */
export const CallInput = memo(({ titled, ...call }: AnyCall & { titled?: boolean }) => {
  const { main, rest } = split(call.tool, shownArguments(call));
  return (
    <>
      {Object.entries(rest)
        .filter(([name]) => !(titled && main && name === 'path'))
        .map(([name, value]) => (
          <div key={name}>
            <span className="text-muted">
              <Exact text={name} />:{' '}
            </span>
            <Exact text={typeof value === 'string' ? value : JSON.stringify(value)} />
          </div>
        ))}
      {main}
    </>
  );
});

function split(tool: string, all: Record<string, unknown>): { main?: ReactNode; rest: object } {
  if (tool === 'run_command') {
    const { command, ...rest } = all;
    if (typeof command === 'string') return { main: <Prompt command={command} />, rest };
  }
  if (tool === 'write_file') {
    const { content, ...rest } = all;
    if (typeof content === 'string')
      return { main: <Diff before={[]} after={content.replace(/\n$/, '').split('\n')} />, rest };
  }
  if (tool === 'edit_file') {
    const { old_text: before, new_text: after, ...rest } = all;
    if (typeof before === 'string' && typeof after === 'string')
      return { main: <Diff before={before.split('\n')} after={after.split('\n')} />, rest };
  }
  return { rest: all };
}

const Prompt = ({ command }: { command: string }) => (
  <div className="relative pl-4 before:absolute before:left-0 before:text-muted before:content-['$']">
    <Exact text={command} />
  </div>
);
