import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { ROUTES } from '../../src/http/routes/index.js';
import type { Route } from '../../src/http/routes/route.js';
import { entryMessage, ticketMessage } from '../../src/http/socket/enrolment.js';
import { packageFile } from '../../src/package-file.js';
import { REPLIES } from './replies.js';

type Json = Record<string, unknown>;

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest;
}

const named = (name: string | undefined): Json => ({
  'application/json': { schema: name ? { $ref: `#/components/schemas/${name}` } : { type: 'object' } },
});

function describeInput({ method, input }: Route): Json {
  if (!input) return {};
  const schema = jsonSchema(input);
  if (method === 'POST') {
    return {
      requestBody: { content: { 'application/json': { schema }, 'application/x-www-form-urlencoded': { schema } } },
    };
  }
  const parameters = Object.entries(schema.properties ?? {}).map(([name, each]) => ({
    name,
    in: 'query',
    required: schema.required?.includes(name) ?? false,
    schema: each,
  }));
  return { parameters };
}

function describeRoute(route: Route): Json {
  const page = route.template ? { 'text/html': {} } : {};
  return {
    summary: route.summary,
    ...(route.access && { security: [{ session: route.access === 'admin' ? ['admin'] : [] }] }),
    ...describeInput(route),
    responses: {
      [route.status ?? 200]: { description: 'The request went through', content: { ...named(route.reply), ...page } },
      default: { description: 'An error', content: named('Error') },
    },
  };
}

/** The OpenAPI 3.1 description, made from the schemas that check the requests. */
export function describeApi(): Json {
  const paths: Record<string, Json> = {};
  for (const route of ROUTES)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: describeRoute(route) };
  paths['/socket'] = {
    get: {
      summary: 'The enrolment WebSocket',
      description:
        'Send a TicketMessage, then an EntryMessage for each entry. Each is answered by a Step with `type: "step"`, or by an Error with `type: "error"`.',
      responses: { 101: { description: 'The socket is open' } },
    },
  };
  const schemas = {
    ...Object.fromEntries(Object.entries(REPLIES).map(([name, schema]) => [name, jsonSchema(schema)])),
    TicketMessage: jsonSchema(ticketMessage),
    EntryMessage: jsonSchema(entryMessage),
  };
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  return {
    openapi: '3.1.0',
    info: { title: 'keygait', version },
    servers: [{ url: '/auth' }],
    paths,
    components: { schemas, securitySchemes: { session: { type: 'apiKey', in: 'cookie', name: 'keygait.sid' } } },
  };
}
