import { Component, type ReactNode, Suspense } from 'react';
import { messageOf } from '../../shared/util/text.ts';
import { attempt } from './failure.tsx';

/** Holds a part that loads on first use. Offline or after an upgrade that can fail, and the page around it must stay. */
export class Late extends Component<{ children: ReactNode }, { failed?: boolean }> {
  override state: { failed?: boolean } = {};

  static getDerivedStateFromError = () => ({ failed: true });

  override componentDidCatch(error: unknown): void {
    attempt(Promise.reject(new Error(`That could not be shown. Reload the page to try again. ${messageOf(error)}`)));
  }

  override render() {
    return !this.state.failed && <Suspense>{this.props.children}</Suspense>;
  }
}
