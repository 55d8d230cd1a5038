<!-- @component What has happened, following the end until the reader scrolls back. -->
<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity'
  import { feed } from '../api/feed.svelte'
  import type { Event, Task } from '../api/types'
  import { attempt } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Virtual from '../ui/Virtual.svelte'
  import { estimate, fold, type Entry } from './entries'
  import type { LiveTask } from './live.svelte'
  import { t } from './strings'
  import TimelineEntry from './TimelineEntry.svelte'

  let { live, task, events }: { live: LiveTask; task: Task; events: Event[] } = $props()

  const entries = $derived(fold(events))
  const unfolded = new SvelteSet<number>()
  let following = $state(true)
  let list: ReturnType<typeof Virtual<Entry>>

  function toggle(seq: number) {
    // What is unfolded should open downwards, not push itself out of view.
    list.hold()
    if (!unfolded.delete(seq)) unfolded.add(seq)
  }

  function onview(first: number) {
    if (first < 60 && feed.status === 'online') void attempt(() => live.loadOlder())
  }
</script>

<div class="timeline fill">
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
        <div class="column"><TimelineEntry {entry} {task} open={unfolded.has(seq)} ontoggle={() => toggle(seq)} /></div>
      </div>
    {/snippet}
  </Virtual>
  {#if !following}
    <div class="latest"><Button icon="latest" label={t.latest} onclick={() => list.follow()} /></div>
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
