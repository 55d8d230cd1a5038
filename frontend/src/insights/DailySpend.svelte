<script lang="ts">
  import type { Spent } from '../api/types'
  import { bill, day, unknown } from '../lib/format'
  import { t } from './strings'

  let { lines, days }: { lines: Spent[]; days: number } = $props()

  const today = new Date()
  const columns = $derived(
    Array.from({ length: days }, (_, index) => {
      const date = new Date(today.getFullYear(), today.getMonth(), today.getDate() + index + 1 - days)
      // Swedish dates read like the engine's: 2027-01-31.
      const name = date.toLocaleDateString('sv')
      return { date, spent: lines.find((line) => line.name === name) }
    }),
  )
  const peak = $derived(
    lines.reduce<Spent | undefined>((most, line) => ((line.usd ?? 0) > (most?.usd ?? 0) ? line : most), undefined),
  )
  const height = (usd: number) => `${(100 * usd) / (peak?.usd ?? 1)}%`
</script>

<section class="card padded stack">
  <div class="row">
    <h2 class="grow">{t.byDay}</h2>
    <span class="row small muted"><i class="metered"></i>{t.metered}<i class="covered"></i>{t.covered}</span>
  </div>
  <div class="plot small muted figure">
    <span>{peak ? bill(peak) : unknown}</span>
    <ol class="bars">
      {#each columns as { date, spent }, index (index)}
        {const label = $derived(spent && `${day(date)}: ${bill(spent)}`)}
        <li title={label} aria-hidden={!spent}>
          <span class="unseen">{label}</span>
          <i class="covered" style:height={height(spent?.subscription_usd ?? 0)}></i>
          <i class="metered" style:height={height((spent?.usd ?? 0) - (spent?.subscription_usd ?? 0))}></i>
        </li>
      {/each}
    </ol>
    <div class="axis row">
      {#each [columns[0], columns[days >> 1], columns.at(-1)] as column, index (index)}<span>
          {column && day(column.date)}
        </span>{/each}
    </div>
  </div>
</section>

<style>
  .plot {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: var(--s1) var(--s2);
    padding-top: var(--s1);
  }
  .plot > span {
    margin-top: -9px;
  }
  .bars {
    display: flex;
    height: 120px;
    border-top: 1px dashed var(--border);
    border-bottom: var(--line);
  }
  li {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    align-items: center;
    justify-content: flex-end;
  }
  li:hover {
    background: var(--hover);
  }
  li i {
    width: min(68%, 36px);
  }
  span i {
    width: 8px;
    height: 8px;
    margin-left: var(--s2);
    border-radius: 2px;
  }
  .metered {
    background: var(--accent);
  }
  .covered {
    background: color-mix(in srgb, var(--accent) 35%, var(--raised));
  }
  .axis {
    grid-column: 2;
    justify-content: space-between;
  }
</style>
