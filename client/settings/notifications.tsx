import { useState } from 'react';
import type { NotifyFormat, NotifyTest, Receiver } from '../../shared/api/settings.ts';
import { readApi } from '../session/api.ts';
import { Button } from '../ui/button.tsx';
import { CopyField, LoopbackNote } from '../ui/copy-field.tsx';
import { ErrorText, type Options, Select } from '../ui/field.tsx';
import { Group } from '../ui/group.tsx';
import { useAction } from '../ui/use-action.ts';
import { List, ListInput } from './list.tsx';
import { type Change, WithSettings } from './resource.tsx';

const FORMATS: Options<NotifyFormat | ''> = [
  ['', 'Automatic'],
  ['ntfy', 'ntfy'],
  ['slack', 'Slack'],
  ['discord', 'Discord'],
  ['json', 'JSON'],
];

export const Notifications = () => (
  <WithSettings>{({ notify }, change) => <Receivers receivers={notify} change={change} />}</WithSettings>
);

function Receivers({ receivers, change }: { receivers: Receiver[]; change: Change }) {
  // A test's results go by place in the list, so they hold only for the list that was tested.
  const list = JSON.stringify(receivers);
  const [tested, setTested] = useState<{ list: string; test: NotifyTest }>();
  const test = tested?.list === list ? tested.test : undefined;
  const { busy, error, run } = useAction();
  const sendTest = () => run(async () => setTested({ list, test: await readApi('settings/notify/test', 'POST') }));
  const others = (now: Receiver[], url: string): Receiver[] => now.filter((receiver) => receiver.url !== url);
  return (
    <Group
      title="Receivers"
      about="Told when a team that nobody watches needs you, pauses or finishes. Add an ntfy topic, a webhook of Slack or Discord, or any address."
      action={
        <Button disabled={busy || receivers.length === 0} onClick={sendTest}>
          Send a test
        </Button>
      }
    >
      <List
        noun="receiver"
        items={receivers.map(({ url, format }) => ({ key: url, text: format ? `${url} as ${format}` : url }))}
        add={(read) =>
          change(({ notify }) => ({ notify: [...notify, { url: read('url'), format: read('format') || undefined }] }))
        }
        remove={(url) => change(({ notify }) => ({ notify: others(notify, url) }))}
      >
        <ListInput name="url" label="Address" placeholder="https://ntfy.sh/a-topic-of-your-own" />
        <Select name="format" aria-label="Format" options={FORMATS} className="w-28 shrink-0" />
      </List>
      {(test || error) && (
        <div role="status" className="space-y-2 text-muted">
          <ErrorText>{error}</ErrorText>
          {test && <TestResult {...test} />}
        </div>
      )}
    </Group>
  );
}

const TestResult = ({ results, link }: NotifyTest) => (
  <>
    {results.map(({ problem }, index) => (
      <p key={index} className={problem ? 'text-bad' : 'text-good'}>
        Receiver {index + 1} {problem ? `missed the test. ${problem}` : 'took the test.'}
      </p>
    ))}
    <CopyField label="Link in the test" value={link} />
    <LoopbackNote url={link} />
  </>
);
