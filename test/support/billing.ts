import type { ModelStandIn } from './model-script.ts';

/** Micro-dollars a token, from the published price list. Cache reads cost a tenth, and writes a quarter more. */
const INPUT_RATES = { 'claude-sonnet-4-6': 3, 'claude-haiku-4-5': 1 };

/** What the provider would charge for these requests, worked out apart from Crewcall's own ledger. */
export function billedMicros(requests: ModelStandIn['requests']) {
  return requests.reduce((sum, { model, usage }) => {
    if (!usage) return sum;
    return sum + INPUT_RATES[model] * (usage.input + usage.cacheRead / 10 + usage.cacheWrite * 1.25 + usage.output * 5);
  }, 0);
}
