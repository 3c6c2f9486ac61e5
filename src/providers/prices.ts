import type { MatchLogic, ModelPrice, TieredPrices } from '@pydantic/genai-prices';
import type { Model, Price, ProviderName } from '../core/ports/models.ts';
import { SEARCH_FEE_MICROS, withoutDate } from './provider.ts';

/** Dollars per million tokens, which is micro-dollars per token. A tier reprices the whole request. */
type Rate = number | TieredPrices;
export type Tariff = Pick<Model, 'cost' | 'dearestRates'>;

/** Published prices that the library lacks. */
const DOCUMENTED: Record<string, Price> = {
  'claude-sonnet-5-6': { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 },
};

const rateAt = (rate: Rate, tokens: number): number =>
  typeof rate === 'number' ? rate : (rate.tiers.findLast(({ start }) => tokens > start)?.price ?? rate.base);

const dearestUpTo = (rate: Rate, tokens: number): number =>
  typeof rate === 'number'
    ? rate
    : Math.max(rate.base, ...rate.tiers.filter(({ start }) => tokens >= start).map(({ price }) => price));

export function tariffOf(
  rates: { input: Rate; output: Rate; cacheRead?: Rate; cacheWrite?: Rate },
  provider: ProviderName,
): Tariff {
  const { input, output, cacheRead = input } = rates;
  const cacheWrite = rates.cacheWrite ?? (provider === 'anthropic' && typeof input === 'number' ? input * 1.25 : input);
  return {
    cost(usage) {
      const tokens = usage.input + usage.cacheRead + usage.cacheWrite;
      const micros =
        usage.input * rateAt(input, tokens) +
        usage.cacheRead * rateAt(cacheRead, tokens) +
        usage.cacheWrite * rateAt(cacheWrite, tokens) +
        usage.output * rateAt(output, tokens) +
        (usage.searches ?? 0) * SEARCH_FEE_MICROS;
      // Binary fractions must not round a whole sum up.
      return Math.ceil(Number(micros.toFixed(6)));
    },
    dearestRates: (tokens) => ({
      input: Math.max(...[input, cacheRead, cacheWrite].map((rate) => dearestUpTo(rate, tokens))),
      output: dearestUpTo(output, tokens),
    }),
  };
}

function fromLibrary(price: ModelPrice, provider: ProviderName): Tariff | undefined {
  const { input_mtok: input, output_mtok: output, cache_read_mtok: cacheRead, cache_write_mtok: cacheWrite } = price;
  if (input === undefined || output === undefined) return undefined;
  return tariffOf({ input, output, cacheRead, cacheWrite }, provider);
}

const names = (match: MatchLogic, id: string): boolean =>
  'or' in match ? match.or.some((option) => names(option, id)) : 'equals' in match && match.equals === id;

/** The published price of exactly this model, or of a dated snapshot of it. */
export async function publishedFacts(
  provider: ProviderName,
  id: string,
): Promise<{ tariff?: Tariff; contextTokens?: number }> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const name = withoutDate(id);
  const found = calcPrice({}, id, { providerId: provider });
  // The library also matches by prefix, which would give a new model an older one's price.
  if (found && (names(found.model.match, id) || found.model.id === id || found.model.id === name)) {
    return { tariff: fromLibrary(found.model_price, provider), contextTokens: found.model.context_window };
  }
  const documented = Object.hasOwn(DOCUMENTED, name) ? DOCUMENTED[name] : undefined;
  return { tariff: documented && tariffOf(documented, provider) };
}
