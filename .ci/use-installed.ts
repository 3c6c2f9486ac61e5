/** Uses an installed `crewcall`, given by its path, in each way that needs files of its own from the package. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { read } from '@e965/xlsx';
import { strFromU8, unzipSync } from 'fflate';
import { extractText } from 'unpdf';
import { startServer } from '../bench/support/server-process.ts';
import { startAnthropic } from '../test/stand-ins/anthropic.ts';

const [command] = process.argv.slice(2);
const home = mkdtempSync(join(tmpdir(), 'crewcall-'));
process.once('exit', () => rmSync(home, { recursive: true, force: true }));

async function crewcall(args: string[], more = {}) {
  const env = { HOME: home, CREWCALL_HOME: home, PATH: dirname(process.execPath), ...more };
  return (await promisify(execFile)(command, args, { cwd: home, env })).stdout;
}

assert.match(await crewcall(['run', '/estimate kitchen renovation, 14 m²']), /Total: \$9,891\.20/);
const { f: formula, v: total } = read(readFileSync(join(home, 'estimate.xlsx'))).Sheets.Estimate.E8;
assert.deepEqual({ formula, total }, { formula: 'E6+E7', total: 9891.2 });
const proposal = await extractText(new Uint8Array(readFileSync(join(home, 'proposal.pdf'))), { mergePages: true });
assert.match(proposal.text, /Total before tax\s+\$9,891\.20/);

writeFileSync(join(home, 'prices.csv'), 'Item,Price\nDoor,120.50\nHinge,4.25\n');
const sum = { name: 'query_table', input: { name: 'prices.csv', aggregate: [{ op: 'sum', column: 'Price' }] } };
const model = await startAnthropic(({ step, last }) => (step === 0 ? { calls: [sum] } : { text: last }));
assert.match(await crewcall(['run', '--file', 'prices.csv', '/estimate from this'], model.env), /124\.75/);
await model.close();

const offer = { name: 'create_file', input: { name: 'offer.docx', content: '# Offer\n\nWe supply 12 trusses.' } };
const writer = await startAnthropic(({ step }) => (step === 0 ? { calls: [offer] } : { text: 'Here it is.' }));
await crewcall(['run', '/estimate as a Word file'], writer.env);
await writer.close();
assert.match(strFromU8(unzipSync(readFileSync(join(home, 'offer.docx')))['word/document.xml']), /We supply 12 trusses/);

const server = await startServer([command, 'serve'], { CREWCALL_HOME: home });
async function download(path: string, type: RegExp, headers = {}) {
  const response = await fetch(server.url + path, { headers });
  assert.equal(response.status, 200, path);
  assert.match(response.headers.get('content-type')!, type);
  return response.text();
}
assert.match(await download('/sign-in', /html/), /Sign in/);
const code = /#(\S+)/.exec(await crewcall(['console']))![1];
const signedIn = await fetch(`${server.url}/sign-in`, { method: 'POST', body: JSON.stringify({ code }) });
const cookie = signedIn.headers.getSetCookie()[0].split(';')[0];
const script = /\/assets\/[^"]+\.js/.exec(await download('/', /html/, { cookie }))![0];
await download(script, /javascript/, { cookie });
await server.stop();
console.log(
  "The installed package made /estimate's workbook and PDF, wrote a Word file, summed a CSV and served the console.",
);
