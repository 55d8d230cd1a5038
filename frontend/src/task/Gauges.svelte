<!-- @component Working time against the deadline, and cost against the budget. -->
<script lang="ts">
  import type { Task } from '../api/types'
  import { bill, compact, duration, money, type Currency } from '../lib/format'
  import Icon from '../ui/Icon.svelte'
  import Meter from '../ui/Meter.svelte'
  import { t } from './strings'

  let { task }: { task: Task } = $props()

  // The clock ticks only while the task works.
  let now = $state(Date.now())
  $effect(() => {
    if (!task.working_since) return
    now = Date.now()
    const timer = setInterval(() => (now = Date.now()), 1000)
    return () => clearInterval(timer)
  })
  const worked = $derived(task.worked_ms + (task.working_since ? Math.max(0, now - Date.parse(task.working_since)) : 0))

  const budget = $derived.by(() => {
    const text = task.options.budget?.normalize('NFKC') ?? ''
    const currency: Currency = /cny|rmb|[¥元块]/i.test(text) ? 'cny' : 'usd'
    const amount = Number(/[\d.]+/.exec(text)?.[0])
    return amount ? { amount, currency, spent: task.cost[currency] } : undefined
  })
  const listPrice = $derived(task.attempts?.some((attempt) => attempt.billing === 'subscription'))
</script>

<span class="row figure" title={t.elapsed}>
  <Icon name="clock" size={14} />
  {duration(worked)}{task.options.deadline ? ` / ${task.options.deadline}` : ''}
</span>
<span class="row figure" title="{t.spent}&#10;{t.tokens(compact(task.cost.tokens_in), compact(task.cost.tokens_out))}">
  <Icon name="coin" size={14} />
  {bill(task.cost, budget?.currency)}{budget ? ` / ${money(budget.amount, budget.currency)}` : ''}
  {listPrice ? t.listPrice : ''}
  {#if budget?.spent != null}
    {const share = $derived(budget.spent / budget.amount)}
    <Meter {share} tone={share < 0.8 ? 'accent' : 'warn'} width={40} />
  {/if}
</span>

<style>
  span {
    flex: none;
    gap: 5px;
  }
</style>
