export interface Bar {
  readonly label: string;
  /** Stacked from the bottom. A tone is a status, which has a colour. */
  readonly parts: readonly { readonly value: number; readonly tone: string }[];
}

interface ChartProps {
  readonly headline: string;
  readonly caption: string;
  readonly bars: readonly Bar[];
  readonly from: string;
  readonly to: string;
}

export function BarChart({ headline, caption, bars, from, to }: ChartProps) {
  const tallest = Math.max(...bars.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0))) || 1;
  return (
    <figure class="chart">
      <figcaption>
        <strong>{headline}</strong> {caption}
      </figcaption>
      <div class="bars">
        {bars.map(({ label, parts }) => (
          <div role="img" aria-label={label} title={label}>
            {parts.map(({ value, tone }) => (
              <i class={tone} style={{ height: `${(100 * value) / tallest}%` }} />
            ))}
          </div>
        ))}
      </div>
      <div class="axis">
        <span>{from}</span>
        <span>{to}</span>
      </div>
    </figure>
  );
}

/** A share from 0 to 1, with a mark where it should reach. */
export function Meter({ share, mark, tone }: { share: number; mark?: number; tone: string }) {
  return (
    <div class={`meter ${tone}`} aria-hidden="true">
      <i style={{ width: `${Math.min(share, 1) * 100}%` }} />
      {mark !== undefined && <b style={{ left: `${mark * 100}%` }} />}
    </div>
  );
}
