import type { Strength } from './request.js';

export interface MeterView {
  element: HTMLElement;
  show(strength: Strength | undefined): void;
}

// A constructed sheet needs no second file, and a content security policy that forbids inline styles allows it.
const STYLES = `
.keygait-meter { display: grid; gap: .5em; margin-top: .6em; font-size: var(--keygait-text-small, .875em) }
.keygait-meter-bar { height: var(--keygait-bar-height, 6px); border-radius: 1em; overflow: hidden;
  background: var(--keygait-border, #8884) }
.keygait-meter-fill { height: 100%; width: 0; border-radius: inherit; background: var(--keygait-danger, #d5392f);
  forced-color-adjust: none }
.keygait-meter[data-acceptable=true] .keygait-meter-fill { background: var(--keygait-success, #1e8e55) }
.keygait-meter-verdict { display: grid; gap: .35em }
.keygait-meter-level { display: flex; justify-content: space-between; gap: 1em }
.keygait-meter-level > span, .keygait-meter-advice { color: var(--keygait-muted, inherit) }
@media (prefers-reduced-motion: no-preference) { .keygait-meter-fill { transition: width .25s, background .25s } }`;

let sheet: CSSStyleSheet | undefined;

function adoptStyles(): void {
  if (sheet) return;
  sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}

function element(tag: string, part: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  if (part) made.className = `keygait-${part}`;
  made.append(...children);
  return made;
}

export function createMeterView(label: string): MeterView {
  adoptStyles();
  const fill = element('div', 'meter-fill');
  const bar = element('div', 'meter-bar', fill);
  const verdict = element('div', 'meter-verdict');
  const root = element('div', 'meter', bar, verdict);
  // The words say all that the bar does.
  bar.setAttribute('aria-hidden', 'true');
  verdict.setAttribute('role', 'status');

  function show(strength: Strength | undefined): void {
    root.dataset.acceptable = String(strength?.acceptable ?? '');
    fill.style.width = strength ? `${Math.max(4, strength.score * 10)}%` : '0';

    const level = element('strong', '', strength?.label ?? strength?.level ?? '');
    const lines = [
      element('div', 'meter-level', element('span', '', label), ' ', level),
      ...(strength?.reasons ?? []).map(({ message, advice }) =>
        element('div', 'meter-reason', `${message} `, element('span', 'meter-advice', advice)),
      ),
    ];
    // A screen reader would repeat words that were only written again.
    if (lines.map((line) => line.textContent).join('') !== verdict.textContent) verdict.replaceChildren(...lines);
  }

  show(undefined);
  return { element: root, show };
}
