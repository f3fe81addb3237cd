import { readFileSync } from 'node:fs';

/** Each is 3 by 2 pixels, but for `wide.png`. */
export const image = (name) => readFileSync(new URL(`../../fixtures/images/${name}`, import.meta.url));

/** A sound PNG of `size` bytes: decoders ignore what follows its end. */
export const pngOf = (size) => Buffer.concat([image('red.png')], size);
