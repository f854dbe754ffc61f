import type { Route } from '../route.js';
import { figureRoutes } from './admin-figures.js';
import { userRoutes } from './admin-users.js';

export const adminRoutes: Route[] = [...figureRoutes, ...userRoutes];
