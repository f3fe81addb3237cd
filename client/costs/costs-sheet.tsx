import { Fragment, type ReactNode, use } from 'react';
import type { Costs } from '../../shared/api/costs.ts';
import { CACHE_BREAKS } from '../../shared/costs/causes.ts';
import type { Usage } from '../../shared/protocol/records.ts';
import { cachedShare, formatCost } from '../../shared/state/usage.ts';
import { closeOverlays } from '../app/layout.ts';
import { ConversationContext } from '../conversation/context.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import { Avatar, Name } from '../team/identity.tsx';
import { formatCount, Spend } from '../team/spend.tsx';
import { Button } from '../ui/button.tsx';
import { Blank } from '../ui/empty.tsx';
import { counted, unmarked } from '../ui/format.ts';
import { Group } from '../ui/group.tsx';
import { Sheet } from '../ui/sheet.tsx';

const inputOf = ({ input, estimated }: Usage): string => `${estimated ? '~' : ''}${formatCount(input)}`;
const costOf = (usage: Usage): string => (usage.unpriced && !usage.usd ? 'Unknown' : formatCost(usage));

export default function CostsSheet() {
  const live = use(ConversationContext);
  const { body, error } = useFresh<Costs>('costs');
  return (
    <Sheet
      label="Costs"
      heading={<h2 className="flex-1 font-semibold">Costs</h2>}
      onClose={() => live.change({ costs: false })}
    >
      {body && body.usage.input > 0 ? (
        <div className="space-y-6 overflow-y-auto p-4 sm:p-6">
          <Totals usage={body.usage} />
          <Accounts {...body} />
          <Cache {...body} />
        </div>
      ) : (
        <Blank error={error}>{body && 'Nothing has been spent yet.'}</Blank>
      )}
    </Sheet>
  );
}

function Totals({ usage }: { usage: Usage }) {
  const figures = {
    Cost: costOf(usage),
    'Tokens in': inputOf(usage),
    'Of those, cached': cachedShare(usage),
    'Tokens out': formatCount(usage.output),
  };
  return (
    <dl className="grid grid-cols-2 gap-px overflow-clip rounded-xl border bg-line bg-clip-padding sm:grid-cols-4">
      {Object.entries(figures).map(([label, figure]) => (
        <div key={label} className="bg-raised px-3.5 py-3">
          <dt className="text-xs text-muted">{label}</dt>
          <dd className="text-lg font-semibold tracking-tight tabular-nums">{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

function Accounts({ agents, withheld }: Costs) {
  return (
    <Group title="By member and task">
      <div>
        <table className="w-full text-right tabular-nums [&_:is(td,th)+*]:pl-3 sm:[&_:is(td,th)+*]:pl-6">
          <thead className="text-xs text-muted [&_th]:font-normal">
            <tr>
              <th className="text-left">Member</th>
              <th className="max-sm:hidden">Rounds</th>
              <th>In</th>
              <th>Cached</th>
              <th className="max-sm:hidden">Out</th>
              <th>Cost</th>
            </tr>
          </thead>
          <tbody>
            {agents.map(({ agent, tasks, ...account }) => (
              <Fragment key={agent}>
                <Line {...account} className="*:pt-3">
                  <span className="flex items-center gap-2">
                    <Avatar name={agent} /> <Name name={agent} />
                  </span>
                </Line>
                {tasks.map(({ task, title, ...line }) => (
                  <Line key={task} {...line} className="text-xs text-muted *:pt-1">
                    <span title={title} className="block truncate sm:pl-8">
                      {task} {unmarked(title)}
                    </span>
                  </Line>
                ))}
              </Fragment>
            ))}
            {withheld && (
              <Line usage={withheld} className="text-muted *:pt-3">
                Rewound work
              </Line>
            )}
          </tbody>
        </table>
      </div>
    </Group>
  );
}

function Line(props: { rounds?: number; usage: Usage; className: string; children: ReactNode }) {
  const { rounds, usage, className, children } = props;
  return (
    <tr className={className}>
      <th scope="row" className="w-full max-w-0 text-left font-normal">
        {children}
      </th>
      <td className="max-sm:hidden">{rounds}</td>
      <td className="whitespace-nowrap">{inputOf(usage)}</td>
      <td className="whitespace-nowrap">{cachedShare(usage)}</td>
      <td className="whitespace-nowrap max-sm:hidden">{formatCount(usage.output)}</td>
      <td className="whitespace-nowrap">{costOf(usage)}</td>
    </tr>
  );
}

function Cache({ usage, breaks, refreshes }: Costs) {
  const live = use(ConversationContext);
  function show(seq: number): void {
    closeOverlays();
    live.change({ costs: false });
    live.show(seq);
  }
  return (
    <Group title="What broke the cache" about="Cached input often costs a tenth of the usual price.">
      {breaks.map(({ cause, agent, rounds, tokens, seq }) => (
        <div key={`${cause} ${agent}`} className="flex items-center gap-3">
          <div className="min-w-0 flex-1">
            <p>{CACHE_BREAKS[cause]}</p>
            <p className="text-xs text-muted">
              <Name name={agent} /> paid in full for {formatCount(tokens)} tokens, in {counted(rounds, 'round')}
            </p>
          </div>
          <Button small look="quiet" onClick={() => show(seq)}>
            {rounds > 1 ? 'Show the last' : 'Show'}
          </Button>
        </div>
      ))}
      {breaks.length === 0 && (
        <p className="text-muted">{usage.cached > 0 ? 'Nothing did.' : 'No model has reported cached input.'}</p>
      )}
      {refreshes.count > 0 && (
        <p className="text-muted">
          Muster kept the cache during waits with {counted(refreshes.count, 'request')}:{' '}
          <Spend usage={refreshes.usage} />
        </p>
      )}
    </Group>
  );
}
