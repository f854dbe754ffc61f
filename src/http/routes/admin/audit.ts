import * as z from 'zod';
import type { Services } from '../../../accounts/services.js';
import { type Audited, readAudit } from '../../../store/audit.js';
import { moment, optional } from '../fields.js';
import { type Route, route } from '../route.js';
import { VIEW } from './common.js';
import { allPages, CSV_PAGE, isoTime, sendCsv } from './csv.js';

const PAGE_SIZE = 50;
const COLUMNS = ['id', 'at', 'admin', 'action', 'accountId', 'username', 'details'];

async function auditPage(
  services: Services,
  size: number,
  before?: number,
): Promise<{ entries: Audited[]; next: number | null }> {
  const found = await readAudit(services.store.reader, size + 1, before);
  return { entries: found.slice(0, size), next: found.length > size ? found[size - 1]!.id : null };
}

export const auditRoutes: Route[] = [
  route({
    ...VIEW,
    path: '/admin/audit',
    summary: 'What admins have done, newest first',
    input: z.object({ before: optional(moment) }),
    template: 'admin/audit',
    handle: async ({ services, input }) => ({ body: await auditPage(services, PAGE_SIZE, input.before) }),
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
      return sendCsv(res, 'audit', { columns: COLUMNS, rows });
    },
  }),
];
