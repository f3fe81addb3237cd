import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode, Suspense } from 'react';
import { messageOf } from '../../shared/util/text.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { TopBar } from './top-bar.tsx';

/** Stands in for a page that is loading or has failed, so that the rest of the app stays usable. */
export class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error: messageOf(error) });

  override render() {
    const { error } = this.state;
    if (error === undefined) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <main className="min-w-0 flex-1">
        <TopBar />
        <Empty icon={CircleAlert} title="This page could not be shown">
          <p role="alert">{error}</p>
          <Button className="mt-3 text-ink" onClick={() => location.reload()}>
            Reload
          </Button>
        </Empty>
      </main>
    );
  }
}
