import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const BASE =
  'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md text-sm font-medium transition-colors disabled:opacity-45';
const LOOKS = {
  primary: 'bg-solid text-on-solid enabled:hover:brightness-90 focus-visible:outline-offset-1',
  plain: 'border bg-raised enabled:hover:bg-wash',
  danger: 'border border-bad/40 text-bad enabled:hover:bg-bad/10',
  quiet: 'text-muted enabled:hover:bg-wash enabled:hover:text-ink',
};

type Props = ComponentProps<'button'> & { look?: keyof typeof LOOKS };

export function Button({ look = 'plain', small, className = '', ...props }: Props & { small?: boolean }) {
  const size = small ? 'h-7 px-2' : 'h-8 px-3';
  return <button type="button" className={`${BASE} ${size} ${LOOKS[look]} ${className}`} {...props} />;
}

type IconProps = Props & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, look = 'quiet', className = '', ...props }: IconProps) {
  const style = `${BASE} size-7 ${LOOKS[look]} ${className}`;
  return (
    <button type="button" aria-label={label} title={label} className={style} {...props}>
      <Icon />
    </button>
  );
}

type ItemProps = ComponentProps<'button'> & { icon: LucideIcon; badge?: ReactNode };

/** A full-width line of a menu or sidebar. */
export function MenuItem({ icon: Icon, badge, children, ...props }: ItemProps) {
  const style =
    'flex h-8 w-full shrink-0 items-center gap-2 rounded-md px-2 text-left text-sm enabled:hover:bg-wash aria-[current]:bg-line/70';
  return (
    <button type="button" className={style} {...props}>
      <Icon className="text-muted" />
      <span className="flex-1 truncate">{children}</span>
      {badge}
    </button>
  );
}
