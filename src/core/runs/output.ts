import { messageOf } from '../errors.ts';
import type { JsonSchema } from '../ports/models.ts';

const SHOWN_ERRORS = 5;

/** The reply as the run's result, or what is wrong with it. */
export async function checkOutput(
  text: string,
  schema: JsonSchema | undefined,
): Promise<{ result: string } | { problem: string }> {
  if (!schema) return { result: text };
  const result = text.replace(/^```(?:json)?\n|\n```$/g, '');
  let value: unknown;
  try {
    value = JSON.parse(result);
  } catch (error) {
    return { problem: `The reply is not JSON: ${messageOf(error)}` };
  }
  const { Validator } = await import('@cfworker/json-schema');
  const { errors } = new Validator(schema, '2020-12', false).validate(value);
  if (errors.length === 0) return { result };
  const lines = errors.slice(0, SHOWN_ERRORS).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
  return { problem: `The reply does not match its schema:\n${lines.join('\n')}` };
}
