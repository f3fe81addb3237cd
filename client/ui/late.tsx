import { Component, type ComponentType, type ReactNode, Suspense, useEffect, useState } from 'react';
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

/** For a part inside `Late`. React's `lazy` would hold back what has loaded until 300 ms after it suspended. */
export function loadOnUse<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let loaded: ComponentType<Props> | undefined;
  return function LoadedOnUse(props: Props) {
    const [{ Part, error }, setOutcome] = useState<{ Part?: ComponentType<Props>; error?: unknown }>({ Part: loaded });
    useEffect(() => {
      load().then(
        (module) => {
          loaded = module.default;
          setOutcome({ Part: loaded });
        },
        (error) => setOutcome({ error }),
      );
    }, []);
    if (error) throw error;
    return Part && <Part {...props} />;
  };
}
