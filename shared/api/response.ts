import { z } from 'zod';

/** The shape of a response. The server only writes these, so each is built when it is first read, and not at the start. */
export const response = <Shape extends z.ZodRawShape>(shape: () => Shape) => z.lazy(() => z.object(shape()));

/** A file that could not be read, and why. */
export const RefusedFile = response(() => ({ file: z.string(), reason: z.string() }));
