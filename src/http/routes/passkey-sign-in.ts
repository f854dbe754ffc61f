import * as z from 'zod';
import { beginPasskeySignIn, signInWithPasskey } from '../../flow/sign-in/passkey-sign-in.js';
import { takeReturnUrl } from '../session/return-url.js';
import { saveAndAnswer } from './answers.js';
import { code, device, returnTo } from './fields.js';
import { type Route, route } from './route.js';

export const passkeySignInRoutes: Route[] = [
  route({
    method: 'POST',
    path: '/login/passkey/challenge',
    summary: 'Get the options for `navigator.credentials.get`, to sign in with no password',
    ownPassword: true,
    handle: async ({ services, visitor }) => ({ body: beginPasskeySignIn(services, visitor) }),
  }),
  route({
    method: 'POST',
    path: '/login/passkey',
    summary: "Sign in with a passkey alone. `code` is the browser's answer, as JSON text",
    input: z.object({ code, device, returnTo }),
    reply: 'Step',
    form: '/login',
    ownPassword: true,
    async handle(call) {
      const result = await signInWithPasskey(call.services, call.visitor, call.input);
      takeReturnUrl(call.http.options, call.req, call.res);
      return saveAndAnswer(call, result);
    },
  }),
];
