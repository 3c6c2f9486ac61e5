import { z } from 'zod';
import { VERSION } from '../../package-path.ts';
import { type Endpoint, inputSchemaOf } from './endpoint.ts';

const PARAMETER = /:(\w+)/g;

const text = { type: 'string' };

const REFUSAL = {
  description: 'A refusal. `field` names the input at fault.',
  content: {
    'application/json': {
      schema: {
        type: 'object',
        required: ['error'],
        properties: {
          error: {
            type: 'object',
            required: ['code', 'message'],
            properties: { code: text, message: text, field: text },
          },
        },
      },
    },
  },
};

function inputOf(endpoint: Endpoint): object {
  const { $schema: _dialect, properties = {}, required = [], ...rest } = inputSchemaOf(endpoint);
  const inPath = [...endpoint.path.matchAll(PARAMETER)].map(([, name]) => name);
  const isInQuery = endpoint.method === 'GET' || endpoint.method === 'DELETE' || endpoint.takesBytes;
  const fields = Object.entries(properties);
  const parameters = fields
    .filter(([name]) => isInQuery || inPath.includes(name))
    .map(([name, schema]) =>
      inPath.includes(name)
        ? { name, in: 'path', required: true, schema }
        : { name, in: 'query', required: required.includes(name), schema },
    );
  if (endpoint.takesBytes) return { parameters, requestBody: { content: { 'application/octet-stream': {} } } };
  const inBody = fields.filter(([name]) => !inPath.includes(name));
  if (isInQuery || inBody.length === 0) return { parameters };
  const schema = {
    ...rest,
    properties: Object.fromEntries(inBody),
    required: required.filter((name) => !inPath.includes(name)),
  };
  return { parameters, requestBody: { content: { 'application/json': { schema } } } };
}

function successOf({ returns, produces = 'application/json', status, input }: Endpoint): object {
  const schema = returns && z.toJSONSchema(returns, { io: 'input', unrepresentable: 'any' });
  const content = { [produces]: { schema } };
  const waited = 'waitSeconds' in input.shape && { 200: { description: 'It has ended.', content } };
  return { ...waited, [status ?? 200]: { description: 'Success.', content } };
}

function describe(endpoint: Endpoint): object {
  const { method, path, summary, details = [], permission } = endpoint;
  const words = path.split(/\W+/).slice(2);
  const needs = permission === 'anyone' ? [] : [`Needs the "${permission}" permission.`];
  return {
    operationId: [method.toLowerCase(), ...words].join('_'),
    tags: words.slice(0, 1),
    summary,
    description: [...details, ...needs].join('\n\n') || undefined,
    ...inputOf(endpoint),
    responses: {
      ...successOf(endpoint),
      default: { $ref: '#/components/responses/Refusal' },
    },
  };
}

export function openApiDocument(endpoints: Endpoint[], publicUrl: string | undefined): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of endpoints.filter(({ permission }) => permission !== 'operator')) {
    const path = endpoint.path.replace(PARAMETER, '{$1}');
    paths[path] = { [endpoint.method.toLowerCase()]: describe(endpoint), ...paths[path] };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Crewcall', version: VERSION },
    servers: [{ url: publicUrl ?? '/' }],
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, responses: { Refusal: REFUSAL } },
  };
}
