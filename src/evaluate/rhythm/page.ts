import { Eta } from 'eta';
import { thresholdOf } from '../../rhythm/strictness.js';
import type { Evaluation, MatcherResult } from './evaluate.js';
import { countsOf, protocolTables, stressTable } from './tables.js';

/** The plot's area within a chart of 400 by 300. */
const PLOT = { left: 48, top: 12, width: 336, height: 244 };
/** The trade-off chart has log scales, from this rate to 100%. */
const LEAST_RATE = 0.001;

interface Axis {
  label: string;
  ticks: { value: number; text: string }[];
  /** From 0 to 1 along the axis. */
  place(value: number): number;
}

interface Line {
  name: string;
  points: [number, number][];
}

interface Chart {
  title: string;
  x: { label: string; ticks: { at: number; text: string }[] };
  y: Chart['x'];
  lines: { name: string; points: string }[];
}

function chartOf(title: string, x: Axis, y: Axis, lines: Line[]): Chart {
  const across = (value: number): number => Math.round(10 * (PLOT.left + PLOT.width * x.place(value))) / 10;
  const down = (value: number): number => Math.round(10 * (PLOT.top + PLOT.height * (1 - y.place(value)))) / 10;
  return {
    title,
    x: { label: x.label, ticks: x.ticks.map(({ value, text }) => ({ at: across(value), text })) },
    y: { label: y.label, ticks: y.ticks.map(({ value, text }) => ({ at: down(value), text })) },
    lines: lines.map(({ name, points }) => ({
      name,
      points: points.map(([a, b]) => `${across(a)},${down(b)}`).join(' '),
    })),
  };
}

function percentTicks(shares: number[]): Axis['ticks'] {
  return shares.map((value) => ({ value, text: `${100 * value}%` }));
}

function thresholdChart({ name, curve, browser }: MatcherResult): Chart {
  const low = curve[0]!.threshold;
  const span = curve.at(-1)!.threshold - low || 1;
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((part) => ({
    value: low + part * span,
    text: (low + part * span).toFixed(1),
  }));
  return chartOf(
    `Both rates against the threshold: ${name}`,
    {
      label: browser
        ? `threshold (${thresholdOf('balanced', browser)} by default in a ${browser} browser)`
        : 'threshold',
      ticks,
      place: (value) => (value - low) / span,
    },
    { label: 'rate', ticks: percentTicks([0, 0.25, 0.5, 0.75, 1]), place: (share) => share },
    [
      { name: 'FAR: impostors let in', points: curve.map(({ threshold, far }) => [threshold, far]) },
      { name: 'FRR: owners refused', points: curve.map(({ threshold, frr }) => [threshold, frr]) },
    ],
  );
}

function tradeOffChart(matchers: MatcherResult[]): Chart {
  const axis = (label: string): Axis => ({
    label,
    ticks: percentTicks([LEAST_RATE, 0.01, 0.1, 1]),
    place: (share) => 1 - Math.log(Math.max(share, LEAST_RATE)) / Math.log(LEAST_RATE),
  });
  const lines = matchers.map(({ name, curve }): Line => ({ name, points: curve.map(({ far, frr }) => [far, frr]) }));
  return chartOf('FRR against FAR (lower is better)', axis('FAR'), axis('FRR'), lines);
}

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Typing rhythm: <%= it.name %></title>
<style>
  :root { color-scheme: light dark; --rule: light-dark(#d8dbe0, #3a3f47); }
  body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
  h2 { font-size: 1.15rem; margin: 2.5rem 0 0; }
  .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 1rem 2rem; align-items: start; }
  table { border-collapse: collapse; margin: 1rem 0; font-size: .9rem; font-variant-numeric: tabular-nums; }
  th, td { padding: .3rem .5rem; border-bottom: 1px solid var(--rule); text-align: right; }
  tr > :first-child { text-align: left; padding-left: 0; }
  tbody th { font-weight: normal; }
  figure { margin: 0; }
  figcaption { font-weight: 600; font-size: .9rem; }
  text { fill: currentColor; font-size: 11px; }
  line { stroke: var(--rule); }
  polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
  ul { display: flex; flex-wrap: wrap; gap: 0 1rem; margin: 0; padding: 0; list-style: none; font-size: .85rem; }
  li svg { width: 28px; height: 8px; }
  .s0 { color: light-dark(#1b5fc1, #7db1ff); }
  .s1 { color: light-dark(#b3470b, #ffa366); stroke-dasharray: 7 3; }
  .s2 { color: light-dark(#17733f, #6fd69a); stroke-dasharray: 2 3; }
  .s3 { color: light-dark(#7b3fb5, #c9a0f5); stroke-dasharray: 9 3 2 3; }
  .s4 { color: light-dark(#5b6068, #b4b9c2); stroke-dasharray: 4 4; }
  .s5 { color: light-dark(#ad1f5c, #ff94bf); stroke-dasharray: 12 4; }
</style>
<main>
<h1>Typing rhythm: <%= it.name %></h1>
<p>Measured as <%= it.device %> typing. EER is the rate at which as many impostors are let in as owners are refused.</p>
<% for (const section of it.sections) { %>
<h2><%= section.title %></h2>
<p><%= section.counts %></p>
<div class="pair">
<% for (const [head, ...rows] of section.tables) { %>
<table>
<thead><tr><% for (const cell of head) { %><th scope="col"><%= cell %></th><% } %></tr></thead>
<tbody>
<% for (const [name, ...cells] of rows) { %>
<tr><th scope="row"><%= name %></th><% for (const cell of cells) { %><td><%= cell %></td><% } %></tr>
<% } %>
</tbody>
</table>
<% } %>
<% for (const { title, x, y, lines } of section.charts) { const { left, top, width, height } = it.plot %>
<figure>
<figcaption><%= title %></figcaption>
<svg viewBox="0 0 400 300" role="img" aria-label="<%= title %>">
<% for (const { at, text } of x.ticks) { %>
<line x1="<%= at %>" x2="<%= at %>" y1="<%= top %>" y2="<%= top + height %>"/>
<text x="<%= at %>" y="<%= top + height + 16 %>" text-anchor="middle"><%= text %></text>
<% } %>
<% for (const { at, text } of y.ticks) { %>
<line x1="<%= left %>" x2="<%= left + width %>" y1="<%= at %>" y2="<%= at %>"/>
<text x="<%= left - 6 %>" y="<%= at + 4 %>" text-anchor="end"><%= text %></text>
<% } %>
<text x="<%= left + width / 2 %>" y="292" text-anchor="middle"><%= x.label %></text>
<text transform="translate(10 <%= top + height / 2 %>) rotate(-90)" text-anchor="middle"><%= y.label %></text>
<% for (const [i, { points }] of lines.entries()) { %><polyline class="s<%= i %>" points="<%= points %>"/><% } %>
</svg>
<ul>
<% for (const [i, { name }] of lines.entries()) { %>
<li><svg aria-hidden="true"><polyline class="s<%= i %>" points="0,4 28,4"/></svg> <%= name %></li>
<% } %>
</ul>
</figure>
<% } %>
</div>
<% } %>
</main>
</html>
`;

/** One page that needs no script and no other file. */
export function renderPage({ name, device, protocols, stress }: Evaluation): string {
  const sections = protocols.map((result) => ({
    title: result.title,
    counts: countsOf(result),
    tables: protocolTables(result),
    charts: [thresholdChart(result.matchers[0]!), tradeOffChart(result.matchers)],
  }));
  if (stress) sections.push({ title: 'Stress', counts: '', tables: [stressTable(stress)], charts: [] });
  return new Eta().renderString(PAGE, { name, device, sections, plot: PLOT });
}
