/** Providers shrink anything larger themselves. */
const LONGEST_SIDE = 2000;
/** An image goes to the model again with every round, so it stays well below what one message may hold. */
const MAX_BYTES = 1024 * 1024;

export const isPicture = ({ type }: File): boolean => /^image\/(png|jpeg|gif|webp)$/.test(type);

/** A copy of a large picture for the model to be shown, of at most `room` bytes. Any other file needs none. */
export async function scaledCopy(file: File, room: number): Promise<Blob | undefined> {
  const image = isPicture(file) && (await createImageBitmap(file).catch(() => undefined));
  if (!image) return undefined;
  const limit = Math.min(room, MAX_BYTES);
  const largest = Math.min(LONGEST_SIDE / Math.max(image.width, image.height), 1);
  if (largest === 1 && file.size <= limit) return undefined;
  for (let scale = largest; ; scale *= 0.7) {
    const copy = await draw(image, scale, file.type === 'image/png' ? limit : 0);
    if (copy.size <= limit) return copy;
  }
}

/** A PNG, which keeps a screenshot's text sharp, if it has at most `pngLimit` bytes. Otherwise a JPEG. */
async function draw(image: ImageBitmap, scale: number, pngLimit: number): Promise<Blob> {
  const side = (length: number) => Math.max(Math.round(length * scale), 1);
  const canvas = new OffscreenCanvas(side(image.width), side(image.height));
  const brush = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  brush.imageSmoothingQuality = 'high';
  brush.drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = pngLimit > 0 && (await canvas.convertToBlob());
  if (png && png.size <= pngLimit) return png;

  // JPEG would turn what is transparent black.
  Object.assign(brush, { globalCompositeOperation: 'destination-over', fillStyle: 'white' });
  brush.fillRect(0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 });
}
