import { z } from 'zod';
import { CrewcallError } from '../../core/errors.ts';
import { clip, fold } from '../../core/text.ts';
import type { Operation } from '../operation.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const BOOLEANS = new Map(Object.entries({ on: true, yes: true, true: true, off: false, no: false, false: false }));
const schemas = new WeakMap<Operation, JsonSchema>();

/** The operation's input as a JSON Schema. */
export function jsonSchemaOf(operation: Operation): JsonSchema {
  const schema = schemas.get(operation) ?? z.toJSONSchema(operation.input, { io: 'input', unrepresentable: 'any' });
  schemas.set(operation, schema);
  return schema;
}

export function fieldOf(operation: Operation, key: string): JsonSchema {
  const field = jsonSchemaOf(operation).properties?.[key];
  return typeof field === 'object' ? field : {};
}

export const isRequired = (operation: Operation, key: string): boolean =>
  jsonSchemaOf(operation).required?.includes(key) ?? false;

export function choicesOf(operation: Operation, key: string): string[] | undefined {
  const field = fieldOf(operation, key);
  return field.type === 'boolean' ? ['on', 'off'] : field.enum?.map(String);
}

/** A number as people write sums: `5`, `$2.50`, `2,50`. `1,000` could be one or a thousand, so it is refused. */
export function readNumber(text: string, field: string): number {
  const digits = text.trim().replace(/^\$ ?| ?(?:\$|usd)$/gi, '');
  if (/^-?(?:\d+(?:\.\d+|,\d{1,2})?|\.\d+)$/.test(digits)) return Number(digits.replace(',', '.'));
  const message = `"${clip(text, 40)}" is not a number that I can be sure of. Write it like 1000 or 2.50.`;
  throw new CrewcallError('INVALID_INPUT', message, { field });
}

/** Turns what was typed into the field's type. What does not fit is left for the schema to refuse. */
export function readValue(operation: Operation, key: string, text: string): unknown {
  const { type, enum: choices } = fieldOf(operation, key);
  if (type === 'number' || type === 'integer') return readNumber(text, key);
  if (type === 'boolean') return BOOLEANS.get(fold(text)) ?? text;
  return choices?.find((choice) => fold(String(choice)) === fold(text)) ?? text;
}
