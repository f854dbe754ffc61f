import type { Route } from '../route.js';
import { accountRoutes } from './account.js';
import { adminRoutes } from './admin.js';
import { linkRoutes } from './links.js';
import { signInRoutes } from './sign-in.js';
import { signUpRoutes } from './sign-up.js';

export const ROUTES: Route[] = [...signUpRoutes, ...signInRoutes, ...linkRoutes, ...accountRoutes, ...adminRoutes];
