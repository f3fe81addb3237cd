import { EyeOff } from 'lucide-react';
import { Banner } from '../ui/banner.tsx';

/** Whether the server replaced a secret in the file that it sent. */
export const isRedacted = (headers: Headers): boolean => headers.has('Muster-Redacted');

export const RedactionNotice = () => (
  <div className="px-4 py-3 sm:px-6">
    <Banner icon={EyeOff} tone="warn">
      This file holds one of Muster's secrets, which is replaced by a marker here and in a download. The file in the
      workspace is unchanged.
    </Banner>
  </div>
);
