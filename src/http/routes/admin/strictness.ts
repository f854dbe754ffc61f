// The routes and their JSON call a strictness `threshold`.
import * as z from 'zod';
import { setOwnStrictness, setSiteStrictness } from '../../../admin/actions.js';
import { checkStrictness, previewStrictness, readWhatIf } from '../../../admin/rates/what-if.js';
import { findUser } from '../../../admin/users.js';
import { SCORE_RANGE } from '../../../rhythm/index.js';
import { pageUrl } from '../answers.js';
import { flag, fromJson, numeric, proofCode } from '../fields.js';
import { type Route, route } from '../route.js';
import { adminOf, askForProofFirst, backToUser, CHANGE, CONFIRMATION, ofPeriod, ofUser, VIEW } from './common.js';

/** Null must be said, so that a misspelt field clears nothing. */
const threshold = z
  .union([z.preprocess(fromJson, z.null()), numeric(z.number().gt(SCORE_RANGE.min).max(SCORE_RANGE.max))], {
    error: `give a number above ${SCORE_RANGE.min} and up to ${SCORE_RANGE.max}, or null`,
  })
  .describe("A strictness, which is added to both browsers' thresholds. Null removes it.");

export const strictnessRoutes: Route[] = [
  route({
    ...VIEW,
    path: '/admin/threshold',
    summary: 'Both rates at each strictness',
    input: ofPeriod,
    template: 'admin/threshold',
    handle: async ({ services, input }) => ({ body: await readWhatIf(services, input.days) }),
  }),
  route({
    ...CONFIRMATION,
    path: '/admin/threshold/confirm',
    summary: 'What to expect of a strictness for the site, and why it would need `confirm`',
    input: z.object({ threshold }),
    async handle(call) {
      askForProofFirst(call);
      const { threshold } = call.input;
      const change = threshold === null ? 'thresholdCleared' : 'threshold';
      return { body: { change, fields: { threshold }, preview: await previewStrictness(call.services, threshold) } };
    },
  }),
  route({
    ...CHANGE,
    path: '/admin/threshold',
    summary: "Set the site's strictness. An unusual or risky one needs `confirm`",
    input: z.object({ threshold, confirm: flag, code: proofCode }),
    form: '/admin/threshold/confirm',
    async handle(call) {
      const { threshold, confirm } = call.input;
      const far = await checkStrictness(call.services, threshold, confirm === true);
      const body = { threshold: await setSiteStrictness(adminOf(call), threshold, far), far };
      return { body, redirect: pageUrl(call, '/admin/threshold', 'admin_threshold') };
    },
  }),
  route({
    ...CONFIRMATION,
    path: '/admin/user/threshold',
    summary: "What to expect of an account's own strictness, and why it would need `confirm`",
    input: ofUser.extend({ threshold }),
    async handle(call) {
      askForProofFirst(call);
      const { services, input: fields } = call;
      const account = await findUser(services, fields.id);
      if (fields.threshold === null) return { body: { change: 'ownThresholdCleared', fields, account } };
      const preview = await previewStrictness(services, fields.threshold);
      return { body: { change: 'ownThreshold', fields, account, preview } };
    },
  }),
  route({
    ...CHANGE,
    path: '/admin/user/threshold',
    summary: 'Give an account its own strictness. An unusual or risky one needs `confirm`',
    input: ofUser.extend({ threshold, confirm: flag, code: proofCode }),
    async handle(call) {
      const { id, threshold, confirm } = call.input;
      if (threshold !== null) await checkStrictness(call.services, threshold, confirm === true);
      await setOwnStrictness(adminOf(call), id, threshold);
      return backToUser(call, 'own_threshold');
    },
  }),
];
