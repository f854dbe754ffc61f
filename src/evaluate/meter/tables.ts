import { BROKEN_GROUPS, GROUP_NAMES, GROUPS } from './attacks.js';
import type { Report } from './experiment.js';

function show(value: number, digits: number, unit = ''): string {
  return Number.isNaN(value) ? '-' : value.toFixed(digits) + unit;
}

/** A Markdown table that also lines up in a terminal: names to the left, figures to the right. */
export function formatTable(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(4, ...[head, ...rows].map((row) => row[column]!.length)));
  const rule = widths.map((width, column) => (column ? ':'.padStart(width, '-') : '-'.repeat(width)));
  const align = (cell: string, column: number): string =>
    column ? cell.padStart(widths[column]!) : cell.padEnd(widths[0]!);
  return [head, rule, ...rows].map((row) => `| ${row.map(align).join(' | ')} |`).join('\n');
}

export function formatReport({ sizes, results, ablations }: Report): string {
  const all = [...results, ...ablations];
  const sections = [
    `Passwords by the first attack that finds them: ${GROUPS.map((group) => `${GROUP_NAMES[group]} ${sizes[group]}`).join(', ')}.`,
    formatTable(
      ['Meter', ...BROKEN_GROUPS.map((group) => `KL, ${GROUP_NAMES[group]}`), 'Overall Goodness Score'],
      all.map(({ name, divergences, goodness }) => [
        name,
        ...divergences.map((value) => show(value, 2)),
        show(goodness, 2),
      ]),
    ),
  ];
  if (GROUPS.some((group) => sizes[group] === 0))
    sections.push('A dash stands where a group is empty. Use a longer list.');
  const accuracies = all.flatMap(({ name, accuracy }) => {
    if (!accuracy) return [];
    const shares = [accuracy.weakAtEqualStrong, accuracy.weakAccepted, accuracy.strongAccepted];
    return [
      [
        name,
        show(accuracy.spearman, 3),
        show(accuracy.weightedSpearman, 3),
        ...shares.map((share) => show(100 * share, 1, '%')),
      ],
    ];
  });
  const head = ['Meter', 'Spearman', 'Weighted', 'Weak at 90% of strong', 'Weak accepted', 'Strong accepted'];
  if (accuracies.length > 0) sections.push(formatTable(head, accuracies));
  return sections.join('\n\n');
}
