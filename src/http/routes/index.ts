import { accountRoutes } from './account.js';
import { adminRoutes } from './admin/index.js';
import { changeRoutes } from './changes.js';
import { linkRoutes } from './links.js';
import { passkeySignInRoutes } from './passkey-sign-in.js';
import { proofRoutes } from './proof.js';
import type { Route } from './route.js';
import { signInRoutes } from './sign-in.js';
import { signUpRoutes } from './sign-up.js';

export const ROUTES: Route[] = [
  ...signUpRoutes,
  ...signInRoutes,
  ...passkeySignInRoutes,
  ...proofRoutes,
  ...linkRoutes,
  ...accountRoutes,
  ...changeRoutes,
  ...adminRoutes,
];
