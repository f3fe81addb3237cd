import { useState } from 'react';
import type { Image } from '../../shared/protocol/records.ts';
import { Sheet } from '../ui/sheet.tsx';

/** Thumbnails of a fixed height, so that decoding one moves nothing. A click shows it whole. */
export function Pictures({ images, label }: { images?: readonly Image[]; label: string }) {
  const [open, setOpen] = useState<string>();
  if (!images?.length) return null;
  return (
    <div className="flex flex-wrap gap-2 py-1">
      {images.map(({ mediaType, data }, place) => {
        const source = `data:${mediaType};base64,${data}`;
        return (
          <button
            key={place}
            type="button"
            onClick={() => setOpen(source)}
            className="max-w-full cursor-zoom-in overflow-clip rounded-lg border bg-panel"
          >
            <img src={source} alt={label} className="h-36 max-w-72 min-w-16 object-cover object-top" />
          </button>
        );
      })}
      {open && (
        <Sheet
          label={label}
          heading={<h2 className="flex-1 truncate font-medium">{label}</h2>}
          onClose={() => setOpen(undefined)}
        >
          <img src={open} alt={label} className="min-h-0 flex-1 bg-panel object-scale-down p-4" />
        </Sheet>
      )}
    </div>
  );
}
