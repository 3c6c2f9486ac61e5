import { expect } from 'vitest';
import type { Thread } from './chat-platform.ts';
import type { Script } from './model-script.ts';
import { calls } from './scene.ts';

/** In turn: a plain chat turn, one with a tool, a run with a plan, and a run with two delegates. */
export const requestFor = (index: number) => `${index % 4 < 2 ? '@rhonda' : '#Procurer'} job${index}`;

export const answerTo = (index: number) => `BEGIN the answer to job${index} END`;

export const mixedScript: Script = ({ system, text, step }) => {
  const index = Number(/job(\d+)/.exec(text)![1]);
  const sum = calls('calculate', { expression: '1 + 1' });
  if (system.includes('You are Estimator')) return step === 0 ? sum : { text: 'Priced.' };
  const plan = calls('update_plan', { tasks: [{ title: 'Work', status: 'in_progress' }] });
  const delegate = { name: 'delegate_task', input: { agent: 'Estimator', task: `part of job${index}` } };
  const steps = [[], [sum], [plan, sum], [{ calls: [delegate, delegate] }]][index % 4];
  return steps[step] ?? { text: answerTo(index).split(/(?<= )/), deltaMs: 10 };
};

/** The whole answer once, a finished progress message for a run, and nothing else. */
export function expectOneOutcome(thread: Thread, index: number, platform: string) {
  // Teams cannot be asked what was posted, so a placeholder whose send had an unknown outcome stays.
  const messages = thread.messages().filter(({ text }) => platform !== 'teams' || !text.endsWith('…'));
  const answer = { text: expect.stringContaining(answerTo(index)), isOpen: false };
  const progress = { text: expect.stringContaining('Done'), buttons: [] };
  expect(messages, requestFor(index)).toMatchObject(index % 4 < 2 ? [answer] : [progress, answer]);
  expect(messages.at(-1)!.text).not.toMatch(/FRAGMENT|BEGIN.*BEGIN|Waiting/s);
}
