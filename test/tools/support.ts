import { expect } from 'vitest';
import { packagePath } from '../../src/package-path.ts';
import type { ChatPlatform, Person } from '../support/chat-platform.ts';
import type { Script } from '../support/model-script.ts';
import { calls, RHONDA } from '../support/scene.ts';

export const FILESYSTEM_SERVER = packagePath('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

/** The official filesystem server, confined to `folder`. */
export const filesystemIn = (folder: string, more = {}) => ({
  command: process.execPath,
  args: [FILESYSTEM_SERVER, folder],
  ...more,
});

/** A roster in which Rhonda has all these servers and HTTP tools. */
export const rosterWith = (mcpServers: object, httpTools: object = {}, agent: object = {}) => ({
  agents: [{ ...RHONDA, tools: Object.keys({ ...mcpServers, ...httpTools }), ...agent }],
  rosterFiles: { 'mcp.json': JSON.stringify({ mcpServers, httpTools }) },
});

/** Makes one call, and answers with its result. */
export const callsOnce =
  (name: string, input: unknown = {}): Script =>
  ({ step, last }) =>
    step === 0 ? calls(name, input) : { text: `Result: ${last}` };

/** Waits for the person's latest open approval card. */
export async function approvalFor(chat: ChatPlatform, person: Person = 'Ada', holding = '') {
  const find = () =>
    chat.privately(person).findLast(({ buttons, text }) => buttons.includes('Deny') && text.includes(holding));
  await expect.poll(find).toBeDefined();
  return find()!;
}
