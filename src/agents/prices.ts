import { calcPrice, type MatchLogic, type ModelPrice } from "@pydantic/genai-prices";
import { modelName } from "../config/agents.ts";
import type { ModelSettings, Price, Provider } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";

export interface Usage {
  /** Cache reads and writes included. */
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly output: number;
}

/** Dollars per million tokens for a request of a given size: long requests cost more on some models. */
export type Tariff = (inputTokens: number) => Required<Price>;

/** What a cache write costs beside plain input, for a user's price that does not say. */
const cacheWritePremium: Record<Provider, number> = {
  anthropic: 1.25,
  openai: 1.25,
  google: 1,
  "openai-compatible": 1,
};

export function tariffOf(model: ModelSettings): Tariff {
  if (model.price) {
    const { input, output, cachedInput = input } = model.price;
    const { cacheWrite = input * cacheWritePremium[model.provider] } = model.price;
    return () => ({ input, output, cachedInput, cacheWrite });
  }
  const listed = listedPrice(model) ?? {};
  const { input_mtok: input, output_mtok: output } = listed;
  if (!input || !output) {
    throw new SetupError(
      `The price of ${modelName(model)} is not known, so its spending could not be capped. ` +
        "Check the name, or add this line beside that model in greenbranch.yaml, " +
        "with its dollars per million tokens (0 for a free model):\n  price: { input: 3, output: 15 }",
    );
  }
  return (tokens) => ({
    input: rateAt(input, tokens),
    output: rateAt(output, tokens),
    cachedInput: rateAt(listed["cache_read_mtok"] ?? input, tokens),
    cacheWrite: rateAt(listed["cache_write_mtok"] ?? input, tokens),
  });
}

export function costOf(tariff: Tariff, { input, cacheRead, cacheWrite, output }: Usage): number {
  const rates = tariff(input);
  const plain = Math.max(0, input - cacheRead - cacheWrite);
  return (
    (plain * rates.input +
      cacheRead * rates.cachedInput +
      cacheWrite * rates.cacheWrite +
      output * rates.output) /
    1e6
  );
}

function rateAt(rate: NonNullable<ModelPrice[string]>, inputTokens: number): number {
  if (typeof rate === "number") return rate;
  return rate.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? rate.base;
}

/** The list also matches by prefix, which would give an unknown `-pro` variant its cheaper namesake's price. */
function listedPrice({ provider, model }: ModelSettings): ModelPrice | undefined {
  if (provider === "openai-compatible") return undefined;
  const found = calcPrice({}, model, { providerId: provider });
  if (!found) return undefined;
  const names = [found.model.id, ...exactNames(found.model.match)];
  const undated = model.replace(/-(\d{8}|\d{4}-\d\d-\d\d|latest)$/, "");
  return names.includes(model) || names.includes(undated) ? found.model_price : undefined;
}

function exactNames(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(exactNames);
  return "equals" in match ? [match.equals] : [];
}
