import type { Route } from '../route.js';
import { figureRoutes } from './rates.js';
import { userRoutes } from './users.js';

export const adminRoutes: Route[] = [...figureRoutes, ...userRoutes];
