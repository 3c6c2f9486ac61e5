/**
 * Acks while documents arrive and are embedded, and searches of 100,000 passages of 200 words. The real
 * model embeds each query, but those passages are 100 copies of 1,000, with random vectors. On Postgres, give
 * `--rounds 1`, since each round needs an empty database.
 */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MODEL } from '../../src/features/knowledge/meaning/model-files.ts';
import { searchKnowledge } from '../../src/features/knowledge/search.ts';
import { blocksOf, saveVectors, segmentsOfBlock } from '../../src/store/queries/knowledge-index.ts';
import { file } from '../../test/files/samples.ts';
import { elapsedMs, openDeployment } from '../support/deployment.ts';
import { libraryEnvironment, openLibrary } from '../support/library.ts';
import { inParallel, median, medianOf, type Suite, type Table } from '../support/suite.ts';

const VOCABULARY = 20_000;
const QUERIES = { 'rare words': 'w900 w4000', 'common words': 'w1 w2 w3', 'a question': 'w1 w9 w40 w300 w2000 w9000' };

/** As in a language, a few words are in every document and most are rare. */
function sectionAt(index: number, length: number): string {
  let seed = index + 1;
  const random = () => (seed = (seed * 48_271) % 0x7fffffff) / 0x7fffffff;
  const words = Array.from({ length }, () => `w${Math.floor(VOCABULARY ** random())}`);
  return `# Job ${index}\n\n${words.join(' ')}\n`;
}

async function acks(): Promise<Table> {
  const deployment = await openDeployment(undefined, undefined, await libraryEnvironment());
  const large = Array.from({ length: 4400 }, (_, index) => sectionAt(index, 200)).join('');
  deployment.write(10_000, (index) => [`roster/knowledge/Jobs/${index}.md`, sectionAt(index, 400)]);
  deployment.write(14, (index) => [`roster/knowledge/Jobs/large-${index}.md`, large]);
  const upload = { from: 'Admin', in: 'direct' as const, mention: false, files: [file('large.md', large)] };
  const table = {
    'apply 80 MB: 10,000 small documents and 14 large': await deployment.timeWithAcks(() =>
      deployment.cli('apply', 'roster'),
    ),
    'while they are embedded': await deployment.timeWithAcks(() => sleep(8000)),
    'upload 4 MB in chat': await deployment.timeWithAcks(() =>
      deployment.say('/crew knowledge add Jobs', 'Added 1', upload),
    ),
  };
  assert.match(await deployment.cli('knowledge', 'show', 'Jobs'), /meaning covers [1-9]/);
  await deployment.close();
  return table;
}

async function searches(): Promise<Table> {
  const library = await openLibrary();
  const { core } = library;
  const sections = (first: number) => Array.from({ length: 50 }, (_, index) => sectionAt(first + index, 200)).join('');
  const folder = await library.add(
    'copies',
    Array.from({ length: 20 }, (_, index) => [`${index}.md`, sections(index * 50)]),
    100,
  );
  for (const { block } of await blocksOf(core.store.db, folder.id)) {
    const segments = await segmentsOfBlock(core.store.db, folder.id, block);
    await core.store.write(async (tx) => {
      for (const one of segments) if (!one.model) await saveVectors(tx, one, MODEL, randomBytes(one.passages * 384));
    });
  }
  async function search(query: string) {
    const { hits, isByMeaning } = await searchKnowledge(core, { folders: [folder], query, limit: 6 });
    assert(isByMeaning && hits.length === 6);
  }
  const table: Table = { 'the first search, which loads everything': { ms: await elapsedMs(() => search('w5')) } };
  for (const [name, query] of Object.entries(QUERIES)) {
    const tries = await inParallel(1, 11, async () => {
      const before = process.cpuUsage();
      const ms = await elapsedMs(() => search(query));
      const { user, system } = process.cpuUsage(before);
      return { ms, cpuMs: (user + system) / 1000 };
    });
    const [ms, cpuMs] = [median(tries.map(({ ms }) => ms)), median(tries.map(({ cpuMs }) => cpuMs))];
    table[`100,000 passages: ${name}`] = { ms, 'server CPU ms': cpuMs };
  }
  await library.close();
  return table;
}

export default (async ({ rounds }) => ({ ...(await medianOf(rounds, acks)), ...(await searches()) })) satisfies Suite;
