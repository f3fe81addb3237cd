import { Download } from 'lucide-react';
import type { Finding } from '../../shared/api/library/studio.ts';
import { closeOverlays } from '../app/layout.ts';
import { linkTo } from '../app/route.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { download } from '../session/api.ts';
import { useDisplayName } from '../team/naming.tsx';
import { Button, MenuItem } from '../ui/button.tsx';
import { Clamp } from '../ui/clamp.tsx';
import { attempt } from '../ui/failure.tsx';
import { formatMoment } from '../ui/format.ts';
import { Tag } from '../ui/marks.tsx';
import { Popover } from '../ui/popover.tsx';

const STATUSES = {
  confirmed: <Tag tone="accent">Confirmed</Tag>,
  suspected: <Tag tone="warn">Suspected</Tag>,
  resolved: <Tag tone="good">Resolved</Tag>,
};

/** One round can record several, so its event does not tell them apart. */
export const newestFirst = (findings: Finding[]) => findings.map((finding, key) => ({ finding, key })).reverse();

interface Props {
  finding: Finding;
  /** It is shown in its own conversation. */
  inside?: boolean;
  onOpen?(path: string): void;
}

export function FindingView({ finding, inside, onOpen }: Props) {
  const displayName = useDisplayName();
  const { title, evidence, files, status, conversation, conversationTitle, seq, agent, at } = finding;
  return (
    <article aria-label={title} className="space-y-1.5 text-sm">
      <a href={linkTo(conversation, seq)} onClick={closeOverlays} className="block rounded font-medium hover:underline">
        {title}
      </a>
      <Clamp height={96}>
        <div className="text-muted">
          <Markdown text={evidence} />
        </div>
      </Clamp>
      {[...new Set(files)].map((path) =>
        onOpen ? (
          <button
            key={path}
            type="button"
            onClick={() => onOpen(path)}
            className="code block rounded text-left text-accent hover:underline"
          >
            {path}
          </button>
        ) : (
          <p key={path} className="code">
            {path}
          </p>
        ),
      )}
      <p className="flex items-center gap-2 pt-0.5 text-xs text-muted">
        {STATUSES[status]}
        {!inside && finding.deliverable && <Tag>Deliverable</Tag>}
        <span className="truncate">{inside ? displayName(agent) : `${formatMoment(at)} · ${conversationTitle}`}</span>
      </p>
    </article>
  );
}

export function ExportFindings({
  route,
  ...button
}: {
  route: string;
  look?: 'quiet';
  small?: boolean;
  className?: string;
}) {
  const item = (name: string, format: string, extension: string) => (
    <MenuItem
      icon={Download}
      data-closes
      onClick={() =>
        attempt(download(`${route}${route.includes('?') ? '&' : '?'}format=${format}`, `findings.${extension}`))
      }
    >
      {name}
    </MenuItem>
  );
  return (
    <Popover
      label="Export findings"
      align="end"
      className="sm:w-44"
      button={(props) => (
        <Button {...button} {...props}>
          <Download className="size-3.5" /> Export
        </Button>
      )}
    >
      {item('As Markdown', 'markdown', 'md')}
      {item('As JSON', 'json', 'json')}
    </Popover>
  );
}
