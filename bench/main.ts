/** `npm run bench -- [suite…] [--peers] [--rounds n]`. Build first. Linux only, since it reads /proc. */
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import type { Suite } from './support/suite.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { peers: { type: 'boolean', default: false }, rounds: { type: 'string', default: '3' } },
});
const names = readdirSync(new URL('suites', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));
const unknown = positionals.filter((name) => !names.includes(name));
if (unknown.length > 0) throw new Error(`There is no suite ${unknown.join(', ')}. Choose from: ${names.join(', ')}.`);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
for (const name of positionals.length > 0 ? positionals : names) {
  const suite: Suite = (await import(`./suites/${name}.ts`)).default;
  console.log(`\n${name}`);
  const table = await suite({ withPeers: values.peers, rounds: Number(values.rounds) });
  console.table(
    JSON.parse(JSON.stringify(table, (_, cell) => (typeof cell === 'number' ? +cell.toPrecision(3) : cell))),
  );
}
process.exit();
