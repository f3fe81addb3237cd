import type { Block } from '../../shared/api/documents.ts';
import { columnName } from '../../shared/util/column-name.ts';
import { Blank } from '../ui/empty.tsx';

const HEADINGS = ['pt-2 text-2xl', 'pt-2 text-xl', 'pt-1 text-lg'];

/** What the reader puts in braces after a cell's value: its formula, or the value before rounding. */
const REMARKS = /(?:^| )\{(?:=.*|filled|-?\d[\d.e+-]*(?:%| \S{1,4})?(?:\} \{(?:=.*|filled))?)\}$/s;
const NUMBER = /^[-+]?\d[\d.,]*(?:%| \S{1,4})?$/;

/** One part of a document's page. All of it is text or a raster image. */
export function BlockView({ block }: { block: Block }) {
  switch (block.type) {
    case 'text': {
      const look = block.heading ? `font-semibold first:pt-0 ${HEADINGS[block.heading - 1] ?? ''}` : '';
      return (
        <p dir="auto" className={`whitespace-pre-wrap ${look}`}>
          {block.text}
        </p>
      );
    }
    case 'picture':
      return <img src={sourceOf(block.image)} alt={block.text} className="max-h-96 max-w-full bg-[#fff]" />;
    case 'page':
      return (
        <>
          <img src={sourceOf(block.image)} alt="" className="mb-0 w-full" />
          {/* For a screen reader, and for the browser's own search. */}
          <p className="sr-only">{block.text}</p>
        </>
      );
    case 'table':
      return <Table rows={block.rows} />;
    case 'sheet':
      return block.rows.length > 0 ? <Grid rows={block.rows} /> : <Blank>There are no cells here.</Blank>;
  }
}

const sourceOf = ({ mediaType, data }: { mediaType: string; data: string }): string =>
  `data:${mediaType};base64,${data}`;

const Table = ({ rows }: { rows: string[][] }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
  <div tabIndex={0} className="overflow-x-auto py-1 text-sm">
    <table>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column} dir="auto" className="border px-2 py-1 align-top wrap-normal whitespace-pre-wrap">
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

function Grid({ rows }: { rows: { number: number; cells: string[] }[] }) {
  const columns = Array.from({ length: Math.max(...rows.map(({ cells }) => cells.length)) }, (_, index) =>
    columnName(index),
  );
  return (
    <table className="w-max border-separate border-spacing-0 [&_:is(td,th)]:border-r [&_:is(td,th)]:border-b [&_:is(td,th)]:px-2 [&_:is(td,th)]:py-1 [&_th]:sticky [&_th]:bg-panel [&_th]:text-xs [&_th]:font-normal [&_th]:text-muted">
      <thead>
        <tr>
          <th className="top-0 left-0 z-2">
            <span className="sr-only">Row</span>
          </th>
          {columns.map((name) => (
            <th key={name} scope="col" className="top-0 z-1 min-w-16">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ number, cells }) => (
          <tr key={number}>
            <th scope="row" className="left-0 tabular-nums">
              {number}
            </th>
            {columns.map((name, column) => (
              <Cell key={name} text={cells[column] ?? ''} />
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Cell({ text }: { text: string }) {
  // A formula that was never calculated has nothing else to show.
  const value = text.replace(REMARKS, '') || text;
  return (
    <td
      dir="auto"
      title={value === text ? undefined : text}
      className={`max-w-80 align-top whitespace-pre-wrap ${NUMBER.test(value) ? 'text-right tabular-nums' : ''}`}
    >
      {value}
    </td>
  );
}
