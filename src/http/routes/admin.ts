import type { Route } from '../route.js';

export const adminRoutes: Route[] = [];
