import { byId } from './dom.js';

/** The Copy and Download buttons under a list of recovery codes. */
export function enableSaving(list: HTMLElement): void {
  const codes = Array.from(list.querySelectorAll('code'), (code) => code.textContent).join('\n');
  const copy = byId('copy-codes');
  const download = byId('download-codes');

  copy.addEventListener('click', async () => {
    const status = byId('codes-status');
    try {
      await navigator.clipboard.writeText(codes);
      status.textContent = copy.dataset.done ?? '';
    } catch {
      // The browser refused, as it does on plain HTTP.
      getSelection()?.selectAllChildren(list);
      status.textContent = copy.dataset.failed ?? '';
    }
  });

  download.addEventListener('click', () => {
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([`${download.dataset.heading}\n\n${codes}\n`], { type: 'text/plain' }));
    link.download = download.dataset.file ?? '';
    link.click();
  });
}
