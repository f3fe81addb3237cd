// The preview of a PDF, Office or CSV file. It holds only text and raster images, so nothing in it can run.
import { z } from 'zod';
import { response } from './response.ts';

export const DocumentQuery = z.object({
  path: z.string().min(1).max(4096),
  page: z.coerce.number().int().min(1).optional().describe('A page, slide or sheet. Without it, `blocks` is empty.'),
});

const Block = z.lazy(() => {
  const text = z.string();
  const image = z.object({ mediaType: z.string(), data: z.string().describe('Base64.') });
  return z.discriminatedUnion('type', [
    z.object({ type: z.literal('text'), text, heading: z.number().optional().describe('Its level, from 1.') }),
    z.object({ type: z.literal('picture'), text, image }),
    z.object({ type: z.literal('page'), text, image }),
    z.object({ type: z.literal('table'), rows: z.array(z.array(text)) }),
    z.object({ type: z.literal('sheet'), rows: z.array(z.object({ number: z.number(), cells: z.array(text) })) }),
  ]);
});
export type Block = z.infer<typeof Block>;

export const DocumentView = response(() => ({
  version: z.string().describe('Changes with the content of the file.'),
  unit: z.enum(['page', 'slide', 'sheet']).optional().describe('A Word file has none, and counts as one page.'),
  count: z.number(),
  sheets: z.array(z.object({ name: z.string(), hidden: z.boolean() })).optional(),
  blocks: z.array(Block),
  isCut: z.boolean().describe('The page holds more than a preview shows.'),
  redacted: z.boolean().describe("One of Muster's secrets was replaced, or an image with one was left out."),
}));
export type DocumentView = z.infer<typeof DocumentView>;
