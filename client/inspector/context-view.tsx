import { memo, type ReactNode } from 'react';
import { VList } from 'virtua';
import type { AgentContext } from '../../shared/api/conversations.ts';
import { Exact } from '../calls/exact.tsx';
import { Pictures } from '../calls/pictures.tsx';
import { useLive } from '../conversation/context.ts';
import { Code } from '../markdown/code.tsx';
import { useApi } from '../session/use-api.ts';
import { Clamp } from '../ui/clamp.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Blank } from '../ui/empty.tsx';
import { Fold } from '../ui/fold.tsx';

/** A request to the model, word for word. It holds still while it is read. */
export const ContextView = memo(({ agent, seq }: { agent: string; seq?: number }) => {
  const id = useLive((live) => live.id);
  const query = new URLSearchParams({ agent, ...(seq && { seq: String(seq) }) });
  const { body, error } = useApi<AgentContext>(`conversations/${id}/context?${query}`);
  if (!body) return <Blank error={error} />;
  const { system, tools, messages } = body;
  return (
    <VList role="region" aria-label="Context" tabIndex={0} className="flex-1 outline-none">
      <div className="column flex items-center justify-between pt-3 text-sm text-muted">
        {seq ? 'What the model was sent in this round' : 'What the model was last sent'}
        <CopyButton label="Copy as JSON" text={JSON.stringify(body, null, 2)} />
      </div>
      <Part title="System">
        <Exact text={system} />
      </Part>
      <Part title={`${tools.length} tools, as they are now`}>
        {tools.map(({ name, description, parameters }) => (
          <Fold key={name} title={<span className="text-xs">{name}</span>}>
            <p className="mb-1">{description}</p>
            <Code text={JSON.stringify(parameters, null, 2)} language="json" />
          </Fold>
        ))}
      </Part>
      {messages.map(({ role, text, calls, images }, place) => (
        <Part key={place} title={role}>
          <Exact text={text} />
          {calls?.map((call, index) => (
            <p key={index}>
              <span className="text-accent">{call.tool}</span> <Exact text={call.arguments} />
            </p>
          ))}
          <Pictures images={images} label="Image in the context" />
        </Part>
      ))}
      <div className="h-6" />
    </VList>
  );
});

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="column pt-3">
    <h3 className="mb-1 text-xs font-medium text-muted first-letter:uppercase">{title}</h3>
    <div className="code rounded-lg border bg-panel px-3 py-2">
      <Clamp height={240}>{children}</Clamp>
    </div>
  </div>
);
