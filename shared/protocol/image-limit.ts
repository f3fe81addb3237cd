/** For one image, and for all those of one message. It is 5 MB in base64, the most that every provider takes. */
export const MAX_IMAGE_BYTES = 3.75 * 1024 * 1024;
