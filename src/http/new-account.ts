import * as z from 'zod';
import type { NewAccount } from '../flow/sign-up/add-account.js';
import { languageTag } from '../languages/tags.js';
import { parseInput } from './request/body.js';
import { accountId, email, password, username } from './routes/fields.js';

const newAccount = z.strictObject({
  id: accountId.optional(),
  username: username.optional(),
  password,
  email: email.nullish(),
  emailVerified: z.boolean().optional(),
  roles: z.array(z.string()).optional(),
  language: languageTag.optional(),
  authenticatorSecret: z.string().optional(),
  fields: z.record(z.string(), z.unknown()).optional(),
});

/** An account from code must fit the forms, or its owner could never sign in. */
export const checkNewAccount = (given: unknown): NewAccount => parseInput(newAccount, given);
