<!-- @component What the checks say, in a few words. -->
<script lang="ts">
  import type { Attempt } from '../api/types'
  import Icon from '../ui/Icon.svelte'
  import { t } from './strings'

  let { of }: { of: Pick<Attempt, 'verdict' | 'checks' | 'findings'> } = $props()
  const checks = $derived(of.checks ?? [])
  const faults = $derived(of.findings?.filter((finding) => finding.fault).length)
</script>

<span class="row">
  {#if of.verdict === 'passed'}
    <Icon name="passed" size={14} tone="good" />{t.checksPassed(checks.length)}
  {:else if of.verdict === 'failed'}
    <Icon name="failed" size={14} tone="bad" />
    {faults ? t.faultsFound(faults) : t.checksFailed(checks.filter((check) => !check.ok).length)}
  {:else if of.verdict === 'unverified'}
    <Icon name="warning" size={14} tone="warn" />{t.unverified}
  {:else}
    <Icon name="dropped" size={14} tone="muted" />{t.noChecks}
  {/if}
</span>

<style>
  span {
    gap: 6px;
  }
</style>
