// Shows a live strength meter for each field marked data-keygait-meter, whose value may name the URL to ask.
import { attachMeter } from '../meter.js';

const MARKED = 'input[data-keygait-meter]';
// The script is served from BASE/assets/, beside the route.
const source = (document.currentScript as HTMLScriptElement | null)?.src;
const defaultUrl = source ? new URL('../strength', source).href : undefined;
const attached = new WeakSet<HTMLInputElement>();

function attachAll(): void {
  for (const field of document.querySelectorAll<HTMLInputElement>(MARKED)) {
    if (attached.has(field)) continue;
    attached.add(field);
    const { keygaitMeter, keygaitMeterIn, keygaitMeterLabel } = field.dataset;
    attachMeter(field, {
      url: keygaitMeter || defaultUrl,
      container: document.getElementById(keygaitMeterIn ?? '') ?? undefined,
      label: keygaitMeterLabel,
    });
  }
}

attachAll();
document.addEventListener('DOMContentLoaded', attachAll);
// For forms that arrive later, such as in a dialog.
document.addEventListener('focusin', attachAll);
