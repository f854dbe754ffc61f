import * as z from 'zod';
import type { Services } from '../../../accounts/services.js';
import { setSiteThreshold } from '../../../admin/actions.js';
import { readOverview } from '../../../admin/rates/overview.js';
import { readRates } from '../../../admin/rates/rates.js';
import { rateRows, SHEETS } from '../../../admin/rates/sheets.js';
import { readWhatIf, vetThreshold } from '../../../admin/rates/what-if.js';
import { strictnessValue } from '../../../rhythm/index.js';
import { type Audited, readAudit } from '../../../store/audit.js';
import { pageUrl } from '../answers.js';
import { flag, moment, optional, proofCode } from '../fields.js';
import { type Route, route } from '../route.js';
import {
  ACTION,
  adminCodesOf,
  adminOf,
  allPages,
  CSV_PAGE,
  days,
  isoTime,
  sendCsv,
  threshold,
  VIEW,
} from './shared.js';

const AUDIT_PAGE = 50;
const period = z.object({ days });

async function auditPage(
  services: Services,
  size: number,
  before?: number,
): Promise<{ entries: Audited[]; next: number | null }> {
  const found = await readAudit(services.store.reader, size + 1, before);
  return { entries: found.slice(0, size), next: found.length > size ? found[size - 1]!.id : null };
}

export const figureRoutes: Route[] = [
  route({
    ...VIEW,
    path: '/admin',
    summary: "The console's overview",
    input: period,
    template: 'admin/overview',
    handle: async ({ services, input }) => ({ body: await readOverview(services, input.days, false) }),
  }),
  route({
    ...VIEW,
    path: '/admin/overview.csv',
    summary: 'One table of the overview, as CSV',
    input: period.extend({ table: z.enum(Object.keys(SHEETS) as (keyof typeof SHEETS)[]) }),
    handle: async ({ services, res, input: { days, table } }) =>
      sendCsv(res, table, SHEETS[table](await readOverview(services, days, true))),
  }),
  route({
    ...VIEW,
    path: '/admin/rates',
    summary: 'The FRR and the FAR, each with its count and 95% interval',
    input: period,
    handle: async ({ services, input }) => ({ body: await readRates(services, input.days) }),
  }),
  route({
    ...VIEW,
    path: '/admin/rates.csv',
    summary: 'The rates, as CSV',
    input: period,
    handle: async ({ services, res, input }) => sendCsv(res, 'rates', rateRows(await readRates(services, input.days))),
  }),
  route({
    ...VIEW,
    path: '/admin/threshold',
    summary: 'Both rates at each threshold',
    input: period,
    template: 'admin/threshold',
    handle: async (call) => ({
      body: { ...(await readWhatIf(call.services, call.input.days)), adminCodes: await adminCodesOf(call) },
    }),
  }),
  route({
    ...ACTION,
    path: '/admin/threshold',
    summary: "Set the site's threshold. One that lets in over 10% needs `confirm`",
    input: z.object({ threshold, confirm: flag, code: proofCode }),
    async handle(call) {
      const { services, input } = call;
      const wanted = input.threshold ?? strictnessValue(services.settings.rhythm.strictness);
      const far = await vetThreshold(services, wanted, input.confirm === true);
      const body = { threshold: await setSiteThreshold(adminOf(call), input.threshold, far), far };
      return { body, redirect: pageUrl(call, '/admin/threshold', 'admin_threshold') };
    },
  }),
  route({
    ...VIEW,
    path: '/admin/audit',
    summary: 'What admins have done, newest first',
    input: z.object({ before: optional(moment) }),
    template: 'admin/audit',
    handle: async ({ services, input }) => ({ body: await auditPage(services, AUDIT_PAGE, input.before) }),
  }),
  route({
    ...VIEW,
    path: '/admin/audit.csv',
    summary: 'The whole audit log, as CSV',
    handle({ services, res }) {
      const rows = allPages(async (before?: number) => {
        const { entries, next } = await auditPage(services, CSV_PAGE, before);
        return { rows: entries.map((entry) => ({ ...entry, at: isoTime(entry.at) })), next };
      });
      return sendCsv(res, 'audit', rows);
    },
  }),
];
