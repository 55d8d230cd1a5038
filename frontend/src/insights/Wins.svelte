<!-- @component The win table, each estimate drawn with its doubt. -->
<script lang="ts">
  import { call } from '../api/call'
  import type { Standing } from '../api/types'
  import { duration, pairName, percent, price, unknown } from '../lib/format'
  import { translate } from '../lib/i18n'
  import { common, kindNames } from '../lib/strings'
  import Button from '../ui/Button.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import { t } from './strings'

  let { wins, onreset }: { wins: Standing[]; onreset: () => void } = $props()
  let kind = $state('')
  let resetting = $state(false)

  const kinds = $derived(wins.map((win) => win.kind).filter((name, index, all) => name && all.indexOf(name) === index))
  const rows = $derived(wins.filter((win) => win.kind === kind).sort((a, b) => b.success - a.success))
</script>

<section class="stack">
  <div class="row">
    <div class="grow">
      <h2>{t.wins}</h2>
      <p class="muted">{wins.length ? t.winsHint : t.noWins}</p>
    </div>
    {#if wins.length}
      <select class="input" aria-label={t.kind} bind:value={kind}>
        <option value="">{t.allKinds}</option>
        {#each kinds as name (name)}<option value={name}>{translate(kindNames, name)}</option>{/each}
      </select>
      <Button onclick={() => (resetting = true)}>{t.reset}</Button>
    {/if}
  </div>
  {#if wins.length}
    <div class="card">
      <table class="table" aria-label={t.wins}>
        <thead>
          <tr>
            <th>{common.harness}</th>
            <th class="estimate">{t.success}</th>
            <th class="figure">{t.record}</th>
            <th class="figure">{common.cost}</th>
            <th class="figure">{common.time}</th>
          </tr>
        </thead>
        <tbody>
          {#each rows as row (`${row.adapter}/${row.model}`)}
            <tr>
              <th scope="row">{pairName(row)}</th>
              <td>
                <div class="row">
                  <span class="scale grow" aria-hidden="true">
                    <span class="range" style:left={percent(row.low)} style:right={percent(1 - row.high)}></span>
                    <span class="point" style:left={percent(row.success)}></span>
                  </span>
                  <strong class="figure">{percent(row.success)}</strong>
                  <span class="doubt small muted figure">{Math.round(row.low * 100)}–{percent(row.high)}</span>
                </div>
              </td>
              <td class="figure muted">{Math.round(row.wins)} / {Math.round(row.tasks)}</td>
              <td class="figure">{price(row.usd)}</td>
              <td class="figure">{row.seconds == null ? unknown : duration(row.seconds * 1000)}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {/if}
</section>

{#if resetting}
  <Dialog
    title={t.resetTitle}
    action={t.forget}
    danger
    onsubmit={() => call('forget', {}).then(onreset)}
    onclose={() => (resetting = false)}
  >
    <p class="muted">{t.resetHint}</p>
  </Dialog>
{/if}

<style>
  select {
    width: auto;
  }
  .estimate {
    width: 44%;
  }
  .scale {
    position: relative;
    height: 1px;
    background: var(--border-strong);
  }
  .range,
  .point {
    position: absolute;
    top: -4px;
    height: 9px;
    border-radius: 5px;
  }
  .range {
    background: color-mix(in srgb, var(--accent) 30%, var(--raised));
  }
  .point {
    width: 9px;
    margin-left: -4px;
    background: var(--accent-text);
  }
  strong {
    width: 40px;
  }
  .doubt {
    width: 56px;
  }
</style>
