const SVG = /\.svg$/i;

export const isImage = (path: string): boolean => SVG.test(path) || /\.(png|jpe?g|gif|webp)$/i.test(path);

/**
 * The file in `response` as a data URL, if it is an image. An `img` runs no script in an SVG. Opened in a tab of its own,
 * a data URL has no origin, where a blob would have this page's.
 */
export async function imageOf(path: string, response: Response): Promise<string | undefined> {
  const type = SVG.test(path) ? 'image/svg+xml' : (response.headers.get('Content-Type') ?? '');
  if (!type.startsWith('image/')) return void (await response.body?.cancel());
  const file = new Blob([await response.blob()], { type });
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
