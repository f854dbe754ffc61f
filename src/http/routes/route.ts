import type { Request, Response } from 'express';
import type { z } from 'zod';
import type { Services } from '../../accounts/services.js';
import type { Visitor } from '../../accounts/visitor.js';
import type { HttpContext } from '../context.js';

export interface Call<Input = unknown> {
  http: HttpContext;
  services: Services;
  req: Request;
  res: Response;
  visitor: Visitor;
  /** The checked body of a POST, or query of a GET. */
  input: Input;
}

/** A handler that has answered by itself, as with a download, gives `undefined`. */
export interface Answer {
  /** The JSON reply, which is also the `data` of the route's page. */
  body: unknown;
  /** Where a browser goes instead. */
  redirect?: string | undefined;
  /** A page to show in place of the route's own. */
  template?: string | undefined;
  /** What the page needs that is no part of the JSON reply. */
  extra?: object | undefined;
}

/** One route. The router, the checking of input and the OpenAPI file all read this. */
export interface Route<Input = unknown> {
  method: 'GET' | 'POST';
  /** Literal, under `basePath`. */
  path: string;
  summary: string;
  input?: z.ZodType<Input>;
  /** The name of the reply's schema in tools/openapi/replies.ts. Without one, the reply is documented as an object. */
  reply?: string;
  status?: number;
  access?: 'user' | 'admin';
  /** POST: a `code` in the body first makes the session fresh, as `POST /prove` would. */
  takesProof?: true;
  /** Off where the app checks passwords itself. */
  ownPassword?: true;
  /** GET: the template that shows the answer. */
  template?: string;
  /** POST: the page that is shown again, with the error, when a form fails. A form may name it in `back`. By default it is the one at the same path. */
  form?: string;
  handle(call: Call<Input>): Promise<Answer | undefined>;
}

export const route = <Input>(definition: Route<Input>): Route => definition as Route;
