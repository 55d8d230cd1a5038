<!-- @component Each check, unfolding to its output. One that newly fails starts unfolded. -->
<script lang="ts">
  import type { Check } from '../api/types'
  import { duration } from '../lib/format'
  import Step from './Step.svelte'
  import { t } from './strings'

  let { checks }: { checks: Check[] } = $props()
  let unfolded = $state<Record<number, boolean>>({})
</script>

{#each checks as check, index (index)}
  {const excused = $derived(check.red_on_base || check.timed_out)}
  {const open = $derived(unfolded[index] ?? (!check.ok && !excused))}
  <Step
    icon={check.ok ? 'check' : 'close'}
    tone={check.ok ? 'good' : excused ? 'warn' : 'bad'}
    subject={check.command}
    output={check.output}
    {open}
    ontoggle={() => (unfolded[index] = !open)}
  >
    {#if check.flaky}<span class="badge warn">{t.flaky}</span>{/if}
    {#if check.timed_out}<span class="badge warn">{t.timedOut}</span>{/if}
    {#if check.red_on_base}<span class="badge warn">{t.redOnBase}</span>{/if}
    <span class="small muted figure">{duration(check.took_ms)}</span>
  </Step>
{/each}
