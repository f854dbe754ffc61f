import type { BrowserPoint } from './curves.js';
import type { Details } from './details.js';
import { BROWSERS } from './far-estimate.js';
import type { Figure } from './figure.js';
import type { Rates } from './rates.js';

/** A table for a CSV file. The columns are named apart from the rows, so that an empty table still has its header. */
export interface Sheet {
  columns: string[];
  rows: Iterable<object> | AsyncIterable<object>;
}

const boundColumns = (name: string): string[] => [name, `${name}Low`, `${name}High`];

function boundsOf(name: string, range: Pick<Figure, 'rate' | 'low' | 'high'> | null): object {
  return { [name]: range?.rate, [`${name}Low`]: range?.low, [`${name}High`]: range?.high };
}

const FIGURE_COLUMNS = ['rate', 'count', 'events', 'low', 'high', 'tooFew', 'source'];
const SWAY_COLUMNS = ['without.accounts', 'without.rate'];

export function ratesSheet({ frr, far, monitor, browsers, since, threshold }: Rates): Sheet {
  const ofBrowsers = BROWSERS.map((browser) => {
    const { frr, far } = browsers[browser];
    return [browser, { frr, 'far.person': far.person, 'far.script': far.script }] as const;
  });
  return {
    columns: ['figure', ...FIGURE_COLUMNS, 'since', 'threshold', ...SWAY_COLUMNS],
    rows: [...Object.entries({ frr, far, monitor }), ...ofBrowsers].flatMap(([group, figures]) =>
      Object.entries(figures).map(([name, figure]) => ({ figure: `${group}.${name}`, ...figure, since, threshold })),
    ),
  };
}

const BROWSER_RATES: (keyof BrowserPoint)[] = ['frr', 'person', 'script'];

/** The details, as flat tables. */
export const SHEETS = {
  curves: ({ curves }) => ({
    columns: [
      'threshold',
      ...['frr', 'farMeasured', 'farModelled'].flatMap(boundColumns),
      ...BROWSERS.flatMap((browser) => BROWSER_RATES.map((name) => `${browser}.${name}.rate`)),
    ],
    rows: curves.points.map((point) => ({
      ...point,
      ...boundsOf('frr', point.frr),
      ...boundsOf('farMeasured', point.measured),
      ...boundsOf('farModelled', point.modelled),
    })),
  }),
  eer: ({ eer }) => ({ columns: ['rate', 'threshold', 'low', 'high', 'far'], rows: eer ? [eer] : [] }),
  scores: ({ scores }) => ({ columns: ['score', 'owners', 'abandoned', 'measured', 'modelled'], rows: scores }),
  trend: ({ trend }) => ({
    columns: [
      'date',
      'completed',
      'abandoned',
      'judged',
      ...boundColumns('frr'),
      'watched',
      ...boundColumns('challenged'),
    ],
    rows: trend.map(({ observed, challenged, ...day }) => ({
      ...day,
      judged: observed.count,
      ...boundsOf('frr', observed),
      watched: challenged.count,
      ...boundsOf('challenged', challenged),
    })),
  }),
  splits: ({ splits }) => ({
    columns: ['by', 'value', 'figure', ...FIGURE_COLUMNS, ...SWAY_COLUMNS],
    rows: splits.flatMap(({ by, value, observed, measured, modelled }) =>
      Object.entries({ 'frr.observed': observed, 'far.measured': measured, 'far.modelled': modelled }).map(
        ([figure, fields]) => ({ by, value, figure, ...fields }),
      ),
    ),
  }),
  signIns: ({ signIns }) => ({
    columns: ['kind', 'count'],
    rows: Object.entries(signIns).map(([kind, count]) => ({ kind, count })),
  }),
  enrolment: ({ enrolment: { templates, ...accounts } }) => ({
    columns: ['kind', 'count'],
    rows: [
      ...Object.entries(accounts).map(([kind, count]) => ({ kind, count })),
      ...templates.map(({ text, device, count }) => ({ kind: `templates.${text}.${device}`, count })),
    ],
  }),
  refusals: ({ refusals }) => ({ columns: ['reason', 'count'], rows: refusals }),
} satisfies Record<string, (figures: Rates & Details) => Sheet>;
