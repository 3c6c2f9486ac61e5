import { Conversation } from '../adapters/terminal/conversation.ts';
import { runOperation } from '../adapters/terminal/operations.ts';
import type { Terminal } from '../adapters/terminal/terminal.ts';
import { catalog } from '../commands/index.ts';
import { textCard } from '../core/ports/cards.ts';
import type { Session } from './session.ts';
import { exitCodeFor, nextStopSignal } from './signals.ts';

/** A script cannot approve anything, and must not hang: each approval is denied, and the agent is told. */
async function workUnattended(terminal: Terminal): Promise<void> {
  const deny = catalog.match('deny')?.operation;
  for (;;) {
    await terminal.untilResting();
    const views = await Promise.all((await terminal.unfinished()).map((run) => terminal.viewOf(run)));
    const open = views.flatMap(({ approvals }) => approvals).find(({ isApproved }) => isApproved === undefined);
    if (!open || !deny) return;
    terminal.display.card(textCard(`Denied ${open.toolName}, because nobody is at a terminal to approve it.`));
    await runOperation(terminal, deny, { id: open.approvalId });
  }
}

async function workAttended({ app, terminal }: Session): Promise<void> {
  if (!(await terminal.hasWork())) return;
  const done = terminal.untilDone();
  await new Conversation(terminal, app.intake).listen(done);
  await done;
}

/** Stays with whatever a command has started, until it ends or a signal cancels it. */
export async function follow(session: Session): Promise<void> {
  const { terminal } = session;
  const interrupted = nextStopSignal().then((signal) => {
    process.exitCode = exitCodeFor(signal);
  });
  await Promise.race([interrupted, terminal.screen.isLive ? workAttended(session) : workUnattended(terminal)]);
  await terminal.stopAll();
}
