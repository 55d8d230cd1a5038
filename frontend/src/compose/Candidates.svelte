<!-- @component The pairs as the router weighed them, each one a click away. -->
<script lang="ts">
  import type { Decision, Pair } from '../api/types'
  import { pairName, percent, price } from '../lib/format'
  import { translate } from '../lib/i18n'
  import { common, kindNames } from '../lib/strings'
  import Meter from '../ui/Meter.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { layerNames, levelNames, t } from './strings'

  interface Props {
    decision: Decision
    pinned?: Partial<Pair>
    /** Gets nothing when the choice is left to the router. */
    onpick: (pair?: Pair) => void
  }

  let { decision, pinned, onpick }: Props = $props()
  const name = $props.id()
  const { fingerprint } = $derived(decision)
  const traits = $derived(
    [
      decision.layer && t.decidedBy(translate(layerNames, decision.layer)),
      translate(kindNames, fingerprint.kind),
      t.complexity(translate(levelNames, fingerprint.complexity)),
      fingerprint.languages?.join(', '),
      decision.repair && t.repair,
    ].filter(Boolean),
  )
</script>

<table class="table" aria-label={t.candidates}>
  <thead>
    <tr>
      <th>{common.harness}</th>
      <th>{t.success}</th>
      <th class="figure">{t.expectedCost}</th>
      <th class="figure">{t.evidence}</th>
    </tr>
  </thead>
  <tbody>
    {#each decision.candidates ?? [] as { adapter, model, success, usd, tasks, excluded }, index (index)}
      <tr>
        <td>
          <label class="row">
            <input
              type="radio"
              {name}
              checked={pinned?.adapter === adapter && pinned.model === model}
              onchange={() => onpick({ adapter, model })}
            />
            <span class={['clip', { muted: excluded }]} title={pairName({ adapter, model })}>
              {pairName({ adapter, model })}
            </span>
          </label>
        </td>
        {#if excluded}
          <td class="small muted" colspan="3"><Sentence text={excluded} /></td>
        {:else}
          <td><span class="row"><Meter share={success} width={72} />{percent(success)}</span></td>
          <td class="figure">{price(usd)}</td>
          <td class="figure muted">{tasks >= 0.5 ? common.tasks(Math.round(tasks)) : t.noEvidence}</td>
        {/if}
      </tr>
    {/each}
    <tr>
      <td>
        <label class="row">
          <input type="radio" {name} checked={!pinned?.adapter} onchange={() => onpick()} />{t.automatic}
        </label>
      </td>
      <td class="small muted" colspan="3">{traits.join(' · ')}</td>
    </tr>
  </tbody>
</table>

<style>
  label {
    cursor: pointer;
    max-width: 280px;
    white-space: nowrap;
  }
</style>
