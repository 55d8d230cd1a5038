<script lang="ts">
  import { call } from '../api/call'
  import { feed } from '../api/feed.svelte'
  import type { Spent } from '../api/types'
  import { baseName, bill, compact, pairName, percent, price, unknown, when } from '../lib/format'
  import { Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import Empty from '../ui/Empty.svelte'
  import Pending from '../ui/Pending.svelte'
  import Segmented from '../ui/Segmented.svelte'
  import DailySpend from './DailySpend.svelte'
  import Shares from './Shares.svelte'
  import { t } from './strings'
  import Wins from './Wins.svelte'

  let days = $state('30')
  const stats = new Resource(() => (feed.connections ? call('stats', { days: Number(days) }) : undefined))

  const shares = (lines: Spent[] | null, name: (text: string) => string) =>
    (lines ?? []).map((line) => ({
      name: name(line.name),
      share: (line.usd ?? 0) / (stats.value?.total.usd || 1),
      figure: bill(line),
    }))

  function pairFromText(text: string) {
    const [adapter = '', ...model] = text.split('/')
    return pairName({ adapter, model: model.join('/') })
  }

  const quotas = $derived(
    Object.entries(stats.value?.quotas ?? {}).map(([adapter, { used_percent, reset_at }]) => ({
      name: pairName({ adapter, model: reset_at ? t.resets(when(reset_at)) : '' }),
      share: used_percent / 100,
      figure: percent(used_percent / 100),
    })),
  )
</script>

{#snippet tile(title: string, figure: string, detail: string)}
  <section class="card padded stack tight">
    <h2 class="label muted">{title}</h2>
    <p class="big figure">{figure}</p>
    <p class="small muted">{detail}</p>
  </section>
{/snippet}

<div class="page">
  <div class="column stack">
    <div class="head row">
      <h1 class="grow">{common.insights}</h1>
      <Segmented
        label={t.period}
        options={{ 7: t.days(7), 30: t.days(30), 90: t.days(90) }}
        value={days}
        onchange={(chosen) => (days = chosen)}
      />
    </div>
    {#if !stats.value}
      <Pending error={stats.error} retry={stats.reload} />
    {:else if !stats.value.wins?.length && !stats.value.by_day?.length}
      <Empty icon="chart" title={t.empty} text={t.emptyHint} />
    {:else}
      {const { total, savings, wins, by_day, by_pair, by_repo, prices_date } = $derived(stats.value)}
      <div class="tiles">
        {@render tile(
          t.spent,
          bill(total),
          total.subscription_usd ? t.subscription(price(total.subscription_usd)) : t.prices(prices_date),
        )}
        {@render tile(
          t.savings,
          savings ? `≈ ${price(savings.usd)}` : unknown,
          savings
            ? `${t.range(price(savings.low), price(savings.high))} · ${t.against(savings.tasks, pairName(savings.baseline))}`
            : t.noSavings,
        )}
        {@render tile(
          t.tokens,
          total.tokens_in == null ? unknown : compact(total.tokens_in + (total.tokens_out ?? 0)),
          t.tokensDetail(compact(total.tokens_in), compact(total.tokens_out)),
        )}
      </div>
      <div class="wins"><Wins wins={wins ?? []} onreset={stats.reload} /></div>
      {#if total.usd != null}<DailySpend lines={by_day ?? []} days={stats.value.days} />{/if}
      <div class="tiles">
        <Shares title={t.byPair} lines={shares(by_pair, pairFromText)} />
        <Shares title={t.byRepo} lines={shares(by_repo, baseName)} />
      </div>
      <Shares title={t.quotas} lines={quotas} />
    {/if}
  </div>
</div>

<style>
  .column {
    max-width: 900px;
  }
  .head,
  .wins {
    margin-bottom: var(--s3);
  }
  .wins {
    margin-top: var(--s4);
  }
  .tiles {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(200px, 1fr));
    gap: var(--s3);
  }
  .label {
    font-size: var(--text-md);
    font-weight: 500;
  }
  .big {
    font-size: var(--text-2xl);
    font-weight: 600;
    letter-spacing: -0.015em;
  }
</style>
