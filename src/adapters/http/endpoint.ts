import { z } from 'zod';
import type { Call, Given, Requirement } from '../../commands/operation.ts';
import type { WebContext } from './context.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface EndpointDefinition<Schema extends z.ZodObject> {
  method: Method;
  /** `:name` fills the input's field of that name. */
  path: string;
  summary: string;
  details?: string[];
  /** Checked before the body is read. The handler may ask for more. */
  permission: Requirement;
  /** Filled from the path, the query and a JSON body. */
  input: Schema;
  /** What the OpenAPI document shows in place of `input`, where the handler does the checking. */
  describedBy?: z.ZodObject;
  /** For the OpenAPI document: the fields that an answer has at least. */
  returns?: z.ZodObject;
  /** The body is a file, which the handler reads. */
  takesBytes?: boolean;
  /** The type of a `Response` that the handler makes itself. */
  produces?: string;
  status?: 201 | 202;
  /** Returns plain JSON. `given` is the input before it was checked. */
  handle(call: Call, input: z.output<Schema>, c: WebContext, given: Given): object | Promise<object>;
}

export type Endpoint = EndpointDefinition<z.ZodObject>;

export const defineEndpoint = <Schema extends z.ZodObject>(definition: EndpointDefinition<Schema>): Endpoint =>
  definition as unknown as Endpoint;

export const noInput = z.strictObject({});

const schemas = new WeakMap<z.ZodObject, JsonSchema>();

export function inputSchemaOf({ input, describedBy = input }: Endpoint): JsonSchema {
  const schema = schemas.get(describedBy) ?? z.toJSONSchema(describedBy, { io: 'input', unrepresentable: 'any' });
  schemas.set(describedBy, schema);
  return schema;
}
