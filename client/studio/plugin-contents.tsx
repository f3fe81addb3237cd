import { originOf, PLUGIN_PARTS, shortfallsOf } from '../../shared/api/library/plugin-summary.ts';
import type { PluginDetails } from '../../shared/api/library/plugins.ts';
import { Exact } from '../calls/exact.tsx';

export const PluginOrigin = ({ plugin }: { plugin: PluginDetails }) => (
  <p className="text-xs wrap-anywhere text-muted">{originOf(plugin)}</p>
);

/** All that a plugin adds, with whatever it runs spelled out. */
export function PluginContents({ plugin }: { plugin: PluginDetails }) {
  const shortfalls = shortfallsOf(plugin);
  return (
    <div className="space-y-3 text-sm wrap-anywhere">
      {PLUGIN_PARTS.map(({ kind, title, note }) => {
        const items = plugin.items.filter((item) => item.kind === kind && item.state === 'in-effect');
        if (items.length === 0) return null;
        return (
          <section key={kind} aria-label={title}>
            <h3 className="font-medium">{title}</h3>
            {note && <p className={kind === 'mcp' ? 'text-warn' : 'text-muted'}>{note}</p>}
            <ul className="mt-1 flex flex-wrap gap-x-3 gap-y-1">
              {items.map(({ name, detail }, index) => (
                <li key={index} className={detail ? 'min-w-0 basis-full' : ''}>
                  {name}
                  {detail && (
                    <p className="code mt-0.5 rounded-lg border bg-panel px-3 py-2">
                      <Exact text={detail} />
                    </p>
                  )}
                </li>
              ))}
            </ul>
          </section>
        );
      })}
      {shortfalls.length > 0 && (
        <section aria-label="Not in effect" className="space-y-1">
          <h3 className="font-medium">Not in effect</h3>
          {shortfalls.map(({ names, cause, isBroken }) => (
            <p key={cause} className={isBroken ? 'text-bad' : 'text-muted'}>
              <span className="text-ink">{names}:</span> {cause}
            </p>
          ))}
        </section>
      )}
    </div>
  );
}
