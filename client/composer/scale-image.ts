/** Providers shrink anything larger themselves. */
const LONGEST_SIDE = 2000;
/** The images of one message share a few megabytes. */
const MAX_BYTES = 1024 * 1024;

/** A large picture made small enough for a model. Any other file comes back as it is. */
export async function scaledDown(file: File): Promise<File> {
  const image = /^image\/(png|jpeg|webp)$/.test(file.type) && (await createImageBitmap(file).catch(() => undefined));
  if (!image) return file;
  const scale = Math.min(LONGEST_SIDE / Math.max(image.width, image.height), 1);
  if (scale === 1 && file.size <= MAX_BYTES) return file;

  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale - 0.01), Math.ceil(image.height * scale - 0.01));
  const brush = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  brush.imageSmoothingQuality = 'high';
  brush.drawImage(image, 0, 0, canvas.width, canvas.height);
  // PNG keeps a screenshot's text sharp.
  const png = file.type === 'image/png' && (await canvas.convertToBlob());
  if (png && png.size <= MAX_BYTES) return new File([png], file.name, { type: png.type });

  // JPEG would turn what is transparent black.
  Object.assign(brush, { globalCompositeOperation: 'destination-over', fillStyle: 'white' });
  brush.fillRect(0, 0, canvas.width, canvas.height);
  const jpeg = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 });
  return new File([jpeg], file.name.replace(/\.(png|webp)$/i, '.jpg'), { type: jpeg.type });
}
