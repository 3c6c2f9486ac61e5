import { startApi } from '../api/support.ts';
import { startMcp, toolNamed } from '../stand-ins/mcp.ts';
import { agentFiles, closing } from '../support/crewcall.ts';
import type { Script } from '../support/model-script.ts';
import { calls, gate } from '../support/scene.ts';
import { consoleEnv } from './browser.ts';

export const REQUEST = '/estimate kitchen renovation for the Harbour Street flat, 14 m², with oak worktops';

const TASKS = [
  'Settle the scope and quantities',
  'Get supplier prices',
  'Check the labour and the schedule',
  'Add contingency and total',
];

const AGENTS = [
  {
    name: 'Rhonda Procurement',
    description: 'Compares quotes, drafts orders and chases deliveries.',
    triggers: ['@rhonda', '#Procurer'],
    skills: ['supplier-quotes'],
    tools: ['shop'],
    instructions: 'You look after purchasing. Compare quotes like for like, and **never invent a price**.',
  },
  {
    name: 'Gordon Site Manager',
    description: 'Plans crews and knows how long each job takes.',
    triggers: ['@gordon', '/site_report'],
    instructions: 'You run the building sites. Give durations in working days.',
  },
  {
    name: 'Support',
    description: 'Answers customers from the handbook.',
    triggers: ['@support'],
    mode: 'interactive',
    active: false,
  },
];

const ANSWER = `**Total: $9,891.20** before tax.

| Item | Quantity | Amount | Source |
|---|--:|--:|---|
| Cabinets | 6 m | $3,720.00 | Supplier's quote |
| Oak worktop | 4 m | $1,240.00 | Supplier's quote |
| Floor tiles | 14 m² | $952.00 | assumed |
| Labour | 56 h | $3,080.00 | Site plan |
| Contingency | 10% | $899.20 | assumed |`;

const plan = (done: number) => ({
  name: 'update_plan',
  input: {
    tasks: TASKS.map((title, index) => ({
      title,
      status: index < done ? 'done' : index === done ? 'in_progress' : 'pending',
      note: index === 0 && done > 0 ? '14 m² of floor, 6 m of cabinets, 4 m of worktop' : undefined,
    })),
  },
});

const calculate = (expression: string) => ({ name: 'calculate', input: { expression } });
const delegate = (agent: string, task: string) => ({ name: 'delegate_task', input: { agent, task } });

/**
 * A small builder's workspace. Its estimator plans, waits for `planned`, and brings in two specialists, of whom Rhonda
 * waits for `quoted`.
 */
export async function startCompany() {
  const [planned, quoted] = [gate(), gate()];
  const script: Script = async ({ system, step, last }) => {
    if (system.startsWith('You are Rhonda')) {
      if (last.includes('Price 6 m')) await quoted.opened;
      return { text: 'Cabinets are $620 a metre, and oak is $310.', outputTokens: 900 };
    }
    if (!system.startsWith('You are Estimator'))
      return { text: 'Seven working days, for one fitter.', outputTokens: 700 };
    if (step === 1) await planned.opened;
    const steps = [
      {
        thinking: 'Prices should come from our suppliers, and the hours from the site plan.',
        calls: [plan(0), calculate('14 * 68'), calculate('14 * 1.1')],
        outputTokens: 1400,
      },
      {
        text: "I have the quantities. I'll ask Rhonda for current prices, and Gordon for the labour.",
        calls: [
          plan(1),
          delegate('Rhonda Procurement', 'Price 6 m of cabinets and 4 m of oak worktop from our usual suppliers.'),
          delegate('Gordon Site Manager', 'How many working days for a 14 m² kitchen, strip-out included?'),
        ],
        outputTokens: 2100,
      },
      calls('create_file', {
        name: 'estimate.csv',
        rows: [
          ['Item', 'Amount'],
          ['Cabinets', 3720],
        ],
      }),
      { calls: [plan(4)] },
    ];
    return steps[step] ?? { text: ANSWER };
  };

  const shop = await closing(
    startMcp({
      tools: [
        toolNamed('order', { description: 'Places an order.' }),
        toolNamed('stock', { description: 'Says what is in stock.', annotations: { readOnlyHint: true } }),
      ],
    }),
  );
  const started = await startApi(script, {
    env: consoleEnv,
    rosterFiles: {
      ...agentFiles(AGENTS),
      'skills/supplier-quotes/SKILL.md':
        '---\nname: supplier-quotes\ndescription: How to compare quotes from suppliers.\n---\nPut them in one table.',
      'knowledge/Handbook/warranty.md': 'Worktops carry a warranty of five years.',
      'mcp.json': JSON.stringify({
        mcpServers: { shop: { url: shop.url, description: "The timber merchant's catalogue." } },
      }),
    },
  });
  return { ...started, shop, planned, quoted };
}
