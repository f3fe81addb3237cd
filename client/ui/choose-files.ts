/** Opens the system's file chooser. */
export function chooseFiles(options: { accept?: string; multiple?: boolean }, onChosen: (files: File[]) => void): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', ...options });
  input.onchange = () => onChosen(Array.from(input.files ?? []));
  input.click();
}
