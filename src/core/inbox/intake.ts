import { hasOpenRows } from '../../store/queries/inbox.ts';
import { readAdapterState, saveAdapterState } from '../../store/queries/workspaces.ts';
import type { Core } from '../core.ts';
import { readStoredFile } from '../engine/stored-files.ts';
import { type Answer, textAnswer, textCard } from '../ports/cards.ts';
import type { Commands } from '../ports/commands.ts';
import type { Address, IncomingMessage, Intake } from '../ports/inbound.ts';
import { CrewcallError } from '../util/errors.ts';
import { urgently } from '../util/wait.ts';
import { actorAt } from '../workspace/access/actor.ts';
import { INTRODUCTION } from '../workspace/access/greetings.ts';
import { privateNotice } from '../workspace/access/notices.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { accept, rowFor, sizeRefusal, submitRequest } from './accept.ts';
import { acceptDeletedPlace, acceptWithdrawal } from './accept-withdrawal.ts';
import { admitApp } from './apps.ts';
import { decide } from './decide.ts';
import { callsByEdit } from './edits.ts';
import { InlineCommands } from './inline-commands.ts';
import { readIntent } from './intent.ts';
import { withPickedAgents } from './picked-agents.ts';
import { conversationOf, currentSession } from './sessions.ts';
import { passOver, shareTalk } from './talk.ts';

type Dependencies = Pick<Core, 'features' | 'processId' | 'silences' | 'store' | 'surfaces'>;

const NOTHING: Answer = { type: 'none' };

/** A click, a form or a page view, in the shape of a message. */
const actAt = (address: Address, id: string): IncomingMessage => ({
  address,
  id,
  text: '',
  addressed: true,
  isCommand: true,
  needsThread: address.thread === undefined,
});

/** Deals with talk that calls no agent, without storing its text. False for anything else. */
async function passOverTalk(core: Dependencies, workspace: Workspace, message: IncomingMessage): Promise<boolean> {
  // While earlier messages wait, the state of the thread is not yet known.
  if (message.addressed || (await hasOpenRows(core.store.db, conversationOf(message)))) return false;
  const session = await currentSession(core.store.db, workspace.id, message);
  const decision = await decide(core, workspace, message, session);
  if (decision.type !== 'talk') return false;
  await passOver(core, workspace, message, session, decision);
  return true;
}

/** Takes in every platform's events. */
export function createIntake(core: Core, commands: Commands): Intake {
  const { store, workspaces } = core;
  const inline = new InlineCommands(core);

  /** Reads `/crew estimate …` as `/estimate …`; any other `/crew` gives the line for an operation. */
  async function readCrew(workspace: Workspace, message: IncomingMessage): Promise<{ line: string } | IncomingMessage> {
    const call = /^\s*\/crew/i.test(message.text) ? readIntent(message, workspace.roster) : undefined;
    if (call?.type !== 'crew') return message;
    const [word = ''] = call.rest.split(/\s/, 1);
    const trigger = ['', '/', '@', '#'].map((sign) => sign + word).find((one) => workspace.roster.byTrigger(one));
    if (!trigger || (await commands.has(word.toLowerCase()))) return { line: call.rest };
    return { ...message, addressed: true, text: trigger + call.rest.slice(word.length) };
  }

  async function answer(address: Address, work: (workspace: Workspace) => Promise<Answer>): Promise<Answer> {
    try {
      return await urgently(async () => {
        const workspace = await workspaces.of(address);
        return workspace ? work(workspace) : NOTHING;
      });
    } catch (error) {
      if (error instanceof CrewcallError && !error.cause) return textAnswer(error.message);
      core.log.error({ err: error }, 'A command failed');
      return textAnswer('That could not be done just now, and nothing was started. Please try again.');
    }
  }

  async function command(workspace: Workspace, written: IncomingMessage): Promise<Answer> {
    const given = await withPickedAgents(store.db, written);
    const message = await readCrew(workspace, given);
    if ('line' in message) return inline.once(workspace, given, (caller) => commands.run(caller, message.line));
    const [name = ''] = message.text.trim().split(/\s/, 1);
    const isAgents = workspace.roster.byTrigger(name) !== undefined;
    if (!isAgents && !/^\/(?:model|new)$/i.test(name)) {
      return textAnswer(`No agent has the trigger ${name}. /crew agents lists those that exist.`);
    }
    // Inside a thread, a bare trigger is about that thread. Outside one, it opens a form.
    if (isAgents && message.text.trim() === name && !message.files?.length && message.address.thread === undefined) {
      return inline.once(workspace, message, (caller) => commands.run(caller, `request ${name}`));
    }
    await submitRequest(core, { workspace }, message);
    return NOTHING;
  }

  async function request(workspace: Workspace, message: IncomingMessage): Promise<void> {
    const refusal = sizeRefusal(core, message);
    if (!refusal) return submitRequest(core, { workspace }, message);
    await accept(core, rowFor(core, workspace, message, privateNotice(message.address, textCard(refusal))));
  }

  async function takeMessage(written: IncomingMessage): Promise<void> {
    const workspace = await workspaces.of(written.address);
    if (!workspace) return;
    const given = await withPickedAgents(store.db, written);
    if (given.app) {
      const admitted = await admitApp(core, workspace, given, given.app);
      return admitted ? request(workspace, admitted) : shareTalk(core, workspace, given);
    }
    const message = await readCrew(workspace, given);
    if ('line' in message) return inline.asText(workspace, given, message.line, commands);
    if (!(await passOverTalk(core, workspace, message))) await request(workspace, message);
  }

  return {
    link: (platform, installation) => workspaces.link(platform, installation),

    message: (written) => urgently(() => takeMessage(written)),

    command: (message) => answer(message.address, (workspace) => command(workspace, message)),

    click: (address, id, action) =>
      answer(address, (workspace) =>
        inline.once(workspace, actAt(address, id), (caller) => commands.run(caller, action)),
      ),

    submit: (address, id, action, values) =>
      answer(address, (workspace) =>
        inline.once(workspace, actAt(address, id), (caller) => commands.submit(caller, action, values)),
      ),

    async home(address) {
      const workspace = await workspaces.of(address);
      return workspace ? commands.home(await inline.callerOf(workspace, actAt(address, 'home'))) : [];
    },

    async suggest(address, line) {
      const workspace = await workspaces.of(address);
      return workspace ? commands.suggest(await inline.callerOf(workspace, actAt(address, 'suggest')), line) : [];
    },

    async deleted(where, messageId) {
      const workspace = await workspaces.of(where);
      if (workspace) await acceptWithdrawal(core, workspace.id, where, messageId);
    },

    async placeDeleted(where, keptId) {
      const workspace = await workspaces.of(where);
      if (workspace) await acceptDeletedPlace(core, workspace.id, where, keptId);
    },

    async edited(written) {
      const workspace = await workspaces.of(written.address);
      if (!workspace) return;
      const given = await withPickedAgents(store.db, written);
      const message = await readCrew(workspace, given);
      await acceptWithdrawal(core, workspace.id, given.address, given.id, 'line' in message ? given : message);
      if (!('line' in message) && (await callsByEdit(core, workspace, message))) await request(workspace, message);
    },

    async invited(address, id) {
      const workspace = await workspaces.of(address);
      if (!workspace || workspace.settings.channels[address.channel]?.rule === 'off') return;
      const notice = { type: 'notice', address, card: INTRODUCTION, to: 'conversation' } as const;
      await accept(core, rowFor(core, workspace, actAt(address, `invited/${id}`), notice));
    },

    async slashCommands(platform, installation) {
      const workspace = await workspaces.of({ platform, installation });
      return workspace?.roster.slashCommands() ?? [];
    },

    hasOperation: (word) => commands.has(word),

    onRosterChange(listener) {
      core.signals.on('workspaceChanged', listener);
      return () => void core.signals.off('workspaceChanged', listener);
    },

    async file(address, id) {
      const workspace = await workspaces.of(address);
      const file = workspace && (await readStoredFile(core, workspace.id, id));
      return file && file.personId === (await actorAt(core, workspace, address)).id ? file.bytes : undefined;
    },

    recall: (key) => readAdapterState(store.db, key),
    remember: (key, value) => store.write((tx) => saveAdapterState(tx, key, value)),
  };
}
