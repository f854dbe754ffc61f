import * as z from 'zod';
import type { Services } from '../../../accounts/services.js';
import { type Overview, readOverview } from '../../../admin/overview.js';
import { type Details, readDetails } from '../../../admin/rates/details.js';
import { gatherEvidence } from '../../../admin/rates/evidence.js';
import type { Wait } from '../../../admin/rates/far-estimate.js';
import { readRates } from '../../../admin/rates/rates.js';
import { ratesSheet, SHEETS } from '../../../admin/rates/sheets.js';
import { wantsPage } from '../../pages/render.js';
import { type Route, route } from '../route.js';
import { ofPeriod, VIEW } from './common.js';
import { sendCsv } from './csv.js';

async function readAllFigures(services: Services, days: number | undefined, wait: Wait): Promise<Overview & Details> {
  const evidence = await gatherEvidence(services, days, wait);
  return { ...(await readOverview(services, evidence)), ...(await readDetails(services, evidence)) };
}

export const rateRoutes: Route[] = [
  route({
    ...VIEW,
    path: '/admin',
    summary: "The console's overview. As JSON it has the details too",
    input: ofPeriod,
    template: 'admin/overview',
    handle: async ({ http, services, req, input: { days } }) => ({
      body: wantsPage(http, req)
        ? await readOverview(services, await gatherEvidence(services, days, 'never'))
        : await readAllFigures(services, days, 'small_site'),
    }),
  }),
  route({
    ...VIEW,
    path: '/admin/details',
    summary: 'The curves and tables behind the overview',
    input: ofPeriod,
    template: 'admin/details',
    handle: async ({ services, input }) => ({ body: await readAllFigures(services, input.days, 'never') }),
  }),
  route({
    ...VIEW,
    path: '/admin/overview.csv',
    summary: 'One table of the details, as CSV',
    input: ofPeriod.extend({ table: z.enum(Object.keys(SHEETS) as (keyof typeof SHEETS)[]) }),
    handle: async ({ services, res, input: { days, table } }) =>
      sendCsv(res, table, SHEETS[table](await readAllFigures(services, days, 'always'))),
  }),
  route({
    ...VIEW,
    path: '/admin/rates',
    summary: 'The FRR and the FAR, each with its count and 95% interval',
    input: ofPeriod,
    handle: async ({ services, input }) => ({ body: await readRates(services, input.days) }),
  }),
  route({
    ...VIEW,
    path: '/admin/rates.csv',
    summary: 'The rates, as CSV',
    input: ofPeriod,
    handle: async ({ services, res, input }) =>
      sendCsv(res, 'rates', ratesSheet(await readRates(services, input.days))),
  }),
];
