// Draws pictures at a size that every provider takes.
import { type Canvas, createCanvas, loadImage } from '@napi-rs/canvas';
import type { Image } from '../../../../shared/protocol/records.ts';
import { imageFormatOf, MAX_SIDE } from '../../files/images.ts';

/** An image goes to the model again with every round, so a copy stays well below what one message may hold. */
const MAX_COPY_BYTES = 1024 * 1024;
const JPEG_QUALITY = 80;

export function asJpeg(canvas: Canvas): Image {
  // JPEG would turn what is transparent black.
  const brush = Object.assign(canvas.getContext('2d'), {
    globalCompositeOperation: 'destination-over',
    fillStyle: 'white',
  });
  brush.fillRect(0, 0, canvas.width, canvas.height);
  return { mediaType: 'image/jpeg', data: canvas.encodeSync('jpeg', JPEG_QUALITY).toString('base64') };
}

const asPng = (canvas: Canvas): Image => ({
  mediaType: 'image/png',
  data: canvas.encodeSync('png').toString('base64'),
});

export async function scaled(
  bytes: Buffer,
  maxBytes: number,
): Promise<{ image: Image; width: number; height: number }> {
  const source = await loadImage(bytes);
  const fits = ({ data }: Image): boolean => Buffer.byteLength(data, 'base64') <= Math.min(maxBytes, MAX_COPY_BYTES);
  const largest = Math.min(MAX_SIDE / Math.max(source.width, source.height), 1);
  for (let scale = largest; ; scale *= 0.7) {
    const side = (length: number): number => Math.max(Math.round(length * scale), 1);
    const [width, height] = [side(source.width), side(source.height)];
    const canvas = createCanvas(width, height);
    Object.assign(canvas.getContext('2d'), { imageSmoothingQuality: 'medium' }).drawImage(source, 0, 0, width, height);
    // PNG keeps a screenshot's text sharp.
    const png = scale === largest && imageFormatOf(bytes)?.mediaType === 'image/png' && asPng(canvas);
    const image = png && fits(png) ? png : asJpeg(canvas);
    if (fits(image)) return { image, width, height };
  }
}
