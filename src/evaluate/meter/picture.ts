import { GROUP_NAMES, GROUPS, type Group } from './attacks.js';
import type { Report, Result } from './experiment.js';
import { BINS, sum } from './statistics.js';

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS: Record<Group, string> = {
  bruteForce: '#d55e00',
  wordList: '#e69f00',
  rules: '#cc79a7',
  unbroken: '#0072b2',
};
const PLOT = { width: 340, height: 170 };
const PANEL = { width: 420, height: 260, left: 56, top: 36 };
const LEGEND_HEIGHT = 44;
const COLUMNS = 2;

function drawText(x: number, y: number, text: string, attributes = ''): string {
  return `<text x="${x}" y="${y.toFixed(1)}" ${attributes}>${text}</text>`;
}

function drawPanel({ name, histograms }: Result, index: number): string {
  const shares = GROUPS.map((group) => histograms[group].map((count) => count / (sum(histograms[group]) || 1)));
  const top = Math.max(0.2, Math.ceil(5 * Math.max(...shares.flat())) / 5);
  const toY = (share: number): number => PLOT.height * (1 - share / top);
  const grid = [0, top / 2, top].flatMap((share) => [
    `<path d="M0 ${toY(share)}H${PLOT.width}" stroke="#d0d4da"/>`,
    drawText(-8, toY(share) + 4, `${Math.round(100 * share)}%`, 'text-anchor="end"'),
  ]);
  const ticks = [0, 2, 4, 6, 8, 10].map((score) =>
    drawText((score * PLOT.width) / 10, PLOT.height + 18, String(score), 'text-anchor="middle"'),
  );
  const curves = GROUPS.map((group, i) => {
    const steps = shares[i]!.map((share, bin) => `V${toY(share).toFixed(1)}H${((bin + 1) * PLOT.width) / BINS}`).join(
      '',
    );
    return `<path d="M0 ${PLOT.height}${steps}V${PLOT.height}" fill="${COLOURS[group]}" fill-opacity="0.15" stroke="${COLOURS[group]}" stroke-width="1.5"/>`;
  });
  const x = (index % COLUMNS) * PANEL.width + PANEL.left;
  const y = Math.floor(index / COLUMNS) * PANEL.height + PANEL.top + LEGEND_HEIGHT;
  return [
    `<g transform="translate(${x} ${y})">`,
    drawText(0, -14, name, 'font-size="15" font-weight="bold"'),
    ...grid,
    ...ticks,
    drawText(PLOT.width / 2, PLOT.height + 36, 'score', 'text-anchor="middle"'),
    ...curves,
    '</g>',
  ].join('\n');
}

/** An SVG with a panel for each meter: the share of each attack group at each score. */
export function drawDistributions({ results, sizes }: Report): string {
  const width = COLUMNS * PANEL.width;
  const height = LEGEND_HEIGHT + Math.ceil(results.length / COLUMNS) * PANEL.height;
  const legend = GROUPS.flatMap((group, i) => [
    `<rect x="${PANEL.left + 190 * i}" y="17" width="14" height="14" fill="${COLOURS[group]}"/>`,
    drawText(PANEL.left + 190 * i + 20, 29, `${GROUP_NAMES[group]} (${sizes[group]})`, 'font-size="14"'),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="sans-serif" font-size="12" fill="#1c2128">`,
    '<title>Scores of passwords, by the first attack that finds them</title>',
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...legend,
    ...results.map(drawPanel),
    '</svg>\n',
  ].join('\n');
}
