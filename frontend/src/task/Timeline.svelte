<!-- @component What has happened, following the end until the reader scrolls back. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { SvelteSet } from 'svelte/reactivity'
  import { feed } from '../api/feed.svelte'
  import type { Task } from '../api/types'
  import { attempt } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Pending from '../ui/Pending.svelte'
  import Virtual from '../ui/Virtual.svelte'
  import { estimate, fold, type Entry } from './entries'
  import { Log } from './log.svelte'
  import { t } from './strings'
  import TimelineEntry from './TimelineEntry.svelte'

  let { task }: { task: Task } = $props()

  const log = new Log(untrack(() => task.id))
  const entries = $derived(fold(log.events ?? []))
  const unfolded = new SvelteSet<number>()
  let following = $state(true)
  let list = $state<ReturnType<typeof Virtual<Entry>>>()

  function toggle(seq: number) {
    // What is unfolded should open downwards, not push itself out of view.
    list?.hold()
    if (!unfolded.delete(seq)) unfolded.add(seq)
  }

  function onview(first: number) {
    if (first < 60 && feed.status === 'online') void attempt(() => log.loadOlder())
  }
</script>

<div class="timeline fill">
  {#if log.events}
    <Virtual
      items={entries}
      key={(entry) => entry.event.seq}
      {estimate}
      label={t.timeline}
      {onview}
      bind:following
      bind:this={list}
    >
      {#snippet children(entry, index)}
        {const { seq } = $derived(entry.event)}
        <div class={['entry', { first: index === 0, last: index === entries.length - 1 }]}>
          <div class="column">
            <TimelineEntry {entry} {task} open={unfolded.has(seq)} ontoggle={() => toggle(seq)} />
          </div>
        </div>
      {/snippet}
    </Virtual>
  {:else}<Pending error={log.error} retry={log.load} />{/if}
  {#if !following}
    <div class="latest"><Button icon="latest" label={t.latest} onclick={() => list?.follow()} /></div>
  {/if}
</div>

<style>
  .timeline {
    position: relative;
  }
  .entry {
    padding-inline: var(--s5);
  }
  .first {
    padding-top: var(--s3);
  }
  .last {
    padding-bottom: var(--s4);
  }
  .latest {
    position: absolute;
    bottom: var(--s3);
    left: calc(50% - 14px);
  }
</style>
