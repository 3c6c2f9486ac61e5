import { convert } from 'html-to-text';
import { marked } from 'marked';
import type { Core } from '../core.ts';
import { CrewcallError } from '../errors.ts';
import type { NamedBytes } from '../files/kinds.ts';
import { didYouMean } from '../nearest.ts';
import type { SoundFormat, Studio, Voice } from '../ports/speech.ts';
import { fold, headOf } from '../text.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import { type Hold, type Outcome, type Purse, within } from './purse.ts';
import { speechOf } from './speech-of.ts';

/** About two minutes. */
const MAX_SPOKEN_CHARS = 2000;
/** Decoders differ a little on where a recording ends. */
const SLACK_SECONDS = 1;

export const studioOf = async (core: Core, workspace: Workspace): Promise<Studio> =>
  (await speechOf(core, workspace)).studio();

/** ElevenLabs names its own voices like "Roger - Laid-Back, Casual". */
const shortNameOf = ({ name }: Voice): string => name.split(' - ')[0] ?? name;

/** By id or name. Without `wanted`, the account's first. */
export async function findVoice(studio: Studio, wanted: string | null | undefined): Promise<Voice> {
  const voices = await studio.voices();
  const [first] = voices;
  if (!first) throw new CrewcallError('NOT_FOUND', 'The ElevenLabs account has no voices. An admin can add one there.');
  if (!wanted) return first;
  const voice =
    voices.find(({ id, name }) => id === wanted || fold(name) === fold(wanted)) ??
    voices.find((one) => fold(shortNameOf(one)) === fold(wanted));
  if (voice) return voice;
  const hint = didYouMean(wanted, voices.map(shortNameOf));
  const message = `The ElevenLabs account has no voice "${wanted}".${hint} /crew voices lists those that it has.`;
  throw new CrewcallError('NOT_FOUND', message, { field: 'voice' });
}

const UNSPOKEN = [
  ...['pre', 'img', 'hr'].map((selector) => ({ selector, format: 'skip' })),
  ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'blockquote', 'ul', 'li', 'tr', 'td', 'th'].map((selector) => ({
    selector,
    format: 'block',
  })),
  { selector: 'a', format: 'inline' },
];

/** Markdown as it is read aloud: no marks, addresses or code, and of a long text its first sentences. */
export function spokenForm(markdown: string): { text: string; isCut: boolean } {
  const html = marked.parse(headOf(markdown, MAX_SPOKEN_CHARS * 10), { async: false });
  const text = convert(html, { wordwrap: false, selectors: UNSPOKEN })
    .replace(/https?:\/\/([^\s/]+)\S*/g, '$1')
    .replace(/\s*\n\s*/g, '\n')
    .trim();
  if (text.length <= MAX_SPOKEN_CHARS) return { text, isCut: false };
  const head = headOf(text, MAX_SPOKEN_CHARS);
  return { text: /^[^]*(?:[.!?](?=\s)|[。\n])/.exec(head)?.[0].trim() ?? head, isCut: true };
}

/** Work that has been done. The caller closes the hold, together with whatever it keeps of the work. */
export interface Bought<Goods, Held extends Hold = Hold> {
  goods: Goods;
  hold: Held;
  cost: Outcome;
}

type PurseOf<Held extends Hold> = (...need: Parameters<Purse>) => Promise<Held>;

export async function buySpeech<Held extends Hold>(
  studio: Studio,
  purse: PurseOf<Held>,
  order: { voice: string | null | undefined; text: string; format: SoundFormat },
  signal: AbortSignal,
): Promise<Bought<Buffer, Held>> {
  const voice = await findVoice(studio, order.voice);
  signal.throwIfAborted();
  const hold = await purse(studio.speechModel, studio.speechMicros(order.text));
  const goods = await within(hold, () => studio.speak(voice, order.text, order.format, signal));
  return { goods, hold, cost: { state: 'settled', micros: hold.micros } };
}

export async function buyTranscript<Held extends Hold>(
  studio: Studio,
  purse: PurseOf<Held>,
  { seconds, ...audio }: NamedBytes & { seconds: number },
  signal: AbortSignal,
): Promise<Bought<string, Held>> {
  signal.throwIfAborted();
  const hold = await purse(studio.transcriptModel, studio.transcriptMicros(seconds + SLACK_SECONDS));
  const heard = await within(hold, () => studio.transcribe(audio, signal));
  const micros = studio.transcriptMicros(heard.seconds ?? seconds);
  return { goods: heard.text, hold, cost: { state: 'settled', micros } };
}

/** For work of which nothing is stored. */
export async function paidFor<Goods>(buying: Promise<Bought<Goods>>): Promise<Goods> {
  const { goods, hold, cost } = await buying;
  await hold.close(cost);
  return goods;
}
