<!-- @component Which harnesses are installed and logged in, and the command that mends each that is not. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import type { Diagnosis, HarnessReport } from '../api/types'
  import { percent } from '../lib/format'
  import { translate } from '../lib/i18n'
  import type { Resource } from '../lib/resource.svelte'
  import Button from '../ui/Button.svelte'
  import Copyable from '../ui/Copyable.svelte'
  import Icon from '../ui/Icon.svelte'
  import Notice from '../ui/Notice.svelte'
  import Pending from '../ui/Pending.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { billingNames, t } from './strings'

  let { diagnosis, actions }: { diagnosis: Resource<Diagnosis>; actions?: Snippet<[HarnessReport]> } = $props()

  const all = $derived(diagnosis.value?.harnesses ?? [])
  const present = $derived(all.filter((harness) => !harness.missing || !harness.discovered))
  const absent = $derived(all.filter((harness) => !present.includes(harness)))
  const about = ({ version, vendor, outside, billing, quota }: HarnessReport) =>
    [
      version,
      vendor,
      outside && t.outside,
      translate(billingNames, billing),
      quota && t.quota(percent(quota.used_percent / 100)),
    ]
      .filter(Boolean)
      .join(' · ')
</script>

{#snippet row(harness: HarnessReport)}
  {const { missing, logged_in: loggedIn } = $derived(harness)}
  {const command = $derived(missing ? harness.install : loggedIn === false && harness.login)}
  <li class="stack">
    <div class="row">
      <Icon
        name={missing ? 'ring' : loggedIn === false ? 'attention' : 'passed'}
        tone={missing ? 'muted' : loggedIn === false ? 'warn' : 'good'}
      />
      <strong>{harness.title || harness.name}</strong>
      <span class="grow clip small muted" title={harness.program}>{about(harness)}</span>
      {#if harness.untested}<span class="badge">{t.untested}</span>{/if}
      {#if missing}
        <span class="badge" title={missing}>{t.missing}</span>
      {:else}
        <span class={['badge', loggedIn === false ? 'warn' : 'good']}>
          {loggedIn === null ? t.found : loggedIn ? t.loggedIn : t.loggedOut}
        </span>
      {/if}
      {@render actions?.(harness)}
    </div>
    {#if command}<Copyable text={command} />{/if}
    {#each [command ? '' : missing, harness.resting, ...(harness.warnings ?? [])].filter((text): text is string => !!text) as warning, index (index)}
      <p class="small muted prose"><Sentence text={warning} /></p>
    {/each}
  </li>
{/snippet}

<section class="stack">
  <div class="row">
    <div class="grow">
      <h2>{t.harnesses}</h2>
      <p class="muted">{t.harnessesHint}</p>
    </div>
    <Button kind="quiet" icon="refresh" label={t.lookAgain} busy={diagnosis.loading} onclick={diagnosis.reload} />
  </div>
  {#if diagnosis.value}
    {#each diagnosis.value.problems ?? [] as problem, index (index)}<Notice tone="warn">
        <Sentence text={problem} />
      </Notice>{/each}
    {#if present.length}<ul class="card rows">
        {#each present as harness (harness.name)}{@render row(harness)}{/each}
      </ul>{/if}
    {#if absent.length}
      <details open={!present.length}>
        <summary class="muted">{t.others(absent.length)}</summary>
        <ul class="card rows">
          {#each absent as harness (harness.name)}{@render row(harness)}{/each}
        </ul>
      </details>
    {/if}
  {:else}
    <Pending error={diagnosis.error} retry={diagnosis.reload} />
  {/if}
</section>

<style>
  li.stack {
    gap: var(--s2);
  }
  strong {
    font-weight: 500;
  }
  details ul {
    margin-top: var(--s2);
  }
</style>
