<!-- @component What to know before reading the diff: the checks, and anything that weakens their word. -->
<script lang="ts">
  import type { Role } from '../api/types'
  import Checks from '../task/Checks.svelte'
  import Verdict from '../task/Verdict.svelte'
  import Icon from '../ui/Icon.svelte'
  import type { FileDiff } from './file.svelte'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  let { review, onopen }: { review: Review; onopen: (diff?: FileDiff) => void } = $props()
  const { task } = $derived(review)
  const open = (wanted: (file: FileDiff['file']) => boolean) => onopen(review.files.find(({ file }) => wanted(file)))
</script>

{#snippet flag(role: Role, title: string)}
  <button class="badge warn row" title={t.flagHint} onclick={() => open((file) => file.role === role)}>
    <Icon name="warning" size={12} />{title}
  </button>
{/snippet}

<section class="card" aria-label={t.overview}>
  <div class="verdict row wrap">
    <strong class="grow"><Verdict of={task} /></strong>
    {#if task.change.tests}{@render flag('test', t.testsChanged)}{/if}
    {#if task.change.ci}{@render flag('ci', t.ciChanged)}{/if}
  </div>
  <Checks checks={task.checks ?? []} />
  {#each task.findings ?? [] as finding, index (index)}
    <button class="item" onclick={() => open((file) => file.path === finding.path)}>
      <Icon name="comment" size={14} tone={finding.fault ? 'bad' : 'muted'} />
      <span class="grow prose">{finding.text}</span>
      <code class="muted">{finding.path}{finding.line ? `:${finding.line}` : ''}</code>
    </button>
  {/each}
</section>

<style>
  section {
    padding: var(--s1);
    border-radius: var(--radius);
  }
  .verdict {
    min-height: 30px;
    padding-inline: var(--s2);
  }
  strong {
    font-weight: 500;
  }
  .badge {
    gap: var(--s1);
    line-height: 24px;
    padding-inline: var(--s2);
  }
</style>
