import type { Route } from '../route.js';
import { actionRoutes } from './actions.js';
import { auditRoutes } from './audit.js';
import { rateRoutes } from './rates.js';
import { resetLinkRoutes } from './reset-link.js';
import { strictnessRoutes } from './strictness.js';
import { userRoutes } from './users.js';

export const adminRoutes: Route[] = [
  ...rateRoutes,
  ...strictnessRoutes,
  ...userRoutes,
  ...actionRoutes,
  ...resetLinkRoutes,
  ...auditRoutes,
];
