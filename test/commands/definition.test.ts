import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { operations } from '../../src/commands/index.ts';

const PATH = fileURLToPath(new URL('./sample.ts', import.meta.url));
const SOURCE = `
import { z } from 'zod';
import { defineOperation } from '../../src/commands/operation.ts';
const rest = { name: 'x', summary: '', input: z.strictObject({}), handle: () => ({}), present: () => [] };
defineOperation({ ...rest, permission: 'chat' });
defineOperation({ ...rest });
defineOperation({ ...rest, permission: 'everything' });
`;

test('an operation without a known permission does not compile', () => {
  const options = { strict: true, module: ts.ModuleKind.NodeNext, allowImportingTsExtensions: true, noEmit: true };
  const host = ts.createCompilerHost(options);
  const readFile = (path: string) => (path.endsWith('/commands/sample.ts') ? SOURCE : ts.sys.readFile(path));
  const program = ts.createProgram([PATH], options, Object.assign(host, { readFile }));
  const errors = program
    .getSemanticDiagnostics(program.getSourceFile(PATH))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '));
  expect(errors).toEqual([
    expect.stringContaining("Property 'permission' is missing"),
    expect.stringContaining('"everything"'),
  ]);
}, 120_000);

test('the manual names every operation', () => {
  const manual = Object.values(
    import.meta.glob('../../docs/*.md', { eager: true, query: '?raw', import: 'default' }),
  ).join('\n');
  const missing = operations.filter(({ name }) => !new RegExp(`\`(?:/crew )?${name}[ \`]`).test(manual));
  expect(missing.map(({ name }) => name)).toEqual([]);
});
