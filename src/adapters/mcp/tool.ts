import type { ToolAnnotations } from '@modelcontextprotocol/server';
import type { z } from 'zod';
import { operationNamed } from '../../commands/index.ts';
import { perform } from '../../commands/invoke.ts';
import type { Call, Requirement } from '../../commands/operation.ts';

export interface ToolDefinition<Schema extends z.ZodObject> {
  name: string;
  title: string;
  description: string;
  annotations: Required<Omit<ToolAnnotations, 'title'>>;
  /** Checked before the input. The handler may ask for more. */
  permission: Requirement;
  input: Schema;
  /** What clients are shown in place of `input`, where the handler does the checking. */
  describedBy?: z.ZodObject;
  /** Returns a plain JSON object. */
  handle(call: Call, input: z.output<Schema>): object | Promise<object>;
}

export type McpTool = ToolDefinition<z.ZodObject>;

export const defineTool = <Schema extends z.ZodObject>(definition: ToolDefinition<Schema>): McpTool =>
  definition as unknown as McpTool;

export const READS = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
export const ADDS = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
export const ALTERS = { ...ADDS, destructiveHint: true };

/** The parts of a tool that is an operation under another name. */
export function asOperation(name: string): Pick<McpTool, 'permission' | 'input' | 'handle'> {
  const operation = operationNamed(name);
  const { permission, input } = operation;
  return { permission, input, handle: async (call, given) => (await perform(call, operation, given)).data };
}
