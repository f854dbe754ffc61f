import type { Range } from './figure.js';
import type { ConsoleOverview } from './overview.js';
import type { Rates } from './rates.js';

/** One line of a CSV file. Every row of a sheet has the same fields. */
export type Row = object;

const boundsOf = (name: string, range: (Pick<Range, 'low' | 'high'> & { rate: number | null }) | null): Row => ({
  [name]: range?.rate ?? null,
  [`${name}Low`]: range?.low ?? null,
  [`${name}High`]: range?.high ?? null,
});

export function rateRows({ frr, far, monitor, since, threshold }: Rates): Row[] {
  return Object.entries({ frr, far, monitor }).flatMap(([group, figures]) =>
    Object.entries(figures).map(([name, figure]) => ({ figure: `${group}.${name}`, ...figure, since, threshold })),
  );
}

/** The overview, as flat tables. */
export const SHEETS = {
  curves: ({ curves }) =>
    curves.points.map(({ threshold, frr, measured, modelled }) => ({
      threshold,
      ...boundsOf('frr', frr),
      ...boundsOf('farMeasured', measured),
      ...boundsOf('farModelled', modelled),
    })),
  eer: ({ eer }) => (eer ? [eer] : []),
  scores: ({ scores }) => scores,
  trend: ({ trend }) =>
    trend.map(({ observed, challenged, ...day }) => ({
      ...day,
      judged: observed.count,
      ...boundsOf('frr', observed),
      watched: challenged.count,
      ...boundsOf('challenged', challenged),
    })),
  splits: ({ splits }) =>
    splits.flatMap(({ by, value, observed, measured, modelled }) =>
      Object.entries({ 'frr.observed': observed, 'far.measured': measured, 'far.modelled': modelled }).map(
        ([figure, fields]) => ({ by, value, figure, ...fields }),
      ),
    ),
  signIns: ({ signIns }) => Object.entries(signIns).map(([kind, count]) => ({ kind, count })),
  enrolment: ({ enrolment: { templates, ...accounts } }) => [
    ...Object.entries(accounts).map(([kind, count]) => ({ kind, count })),
    ...templates.map(({ text, device, count }) => ({ kind: `templates.${text}.${device}`, count })),
  ],
  refusals: ({ refusals }) => refusals,
} satisfies Record<string, (overview: ConsoleOverview) => Row[]>;
