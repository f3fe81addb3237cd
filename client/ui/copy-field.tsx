import { CopyButton } from './copy-button.tsx';
import { Field } from './field.tsx';

/** A value to take elsewhere. */
export const CopyField = ({ label, value }: { label: string; value: string }) => (
  <div className="flex items-end gap-2 text-ink *:first:flex-1">
    <Field readOnly label={label} value={value} onFocus={({ target }) => target.select()} className="field code h-8" />
    <CopyButton label={`Copy ${label.charAt(0).toLowerCase()}${label.slice(1)}`} text={value} />
  </div>
);

const LOOPBACK = /^\w+:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/;

/** Says so if no other device can reach `url`. */
export const LoopbackNote = ({ url }: { url: string }) =>
  LOOPBACK.test(url) && (
    <p>
      This address works only on Muster’s own machine. For others, start Muster behind a proxy with{' '}
      <code className="code whitespace-nowrap">--public-url</code>.
    </p>
  );
