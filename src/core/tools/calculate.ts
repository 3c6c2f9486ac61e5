import { z } from 'zod';
import { defineTool } from './tool.ts';

export const calculateTool = defineTool({
  name: 'calculate',
  description:
    'Exact decimal arithmetic: + - * / ^, brackets, 15% for 0.15, round(x, places), floor, ceil, abs, sqrt, min, max, sum. Write numbers with a decimal point and no thousands separators or units.',
  input: z.object({ expression: z.string().max(10_000) }),
  async run({ expression }) {
    const { evaluate } = await import('./arithmetic.ts');
    return { text: evaluate(expression) };
  },
});
