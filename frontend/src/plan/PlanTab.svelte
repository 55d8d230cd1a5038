<!-- @component A plan as it runs: the graph, and under it one leaf with its timeline. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '../api/call'
  import type { LeafAction, LeafState, Task } from '../api/types'
  import { percent, unknown } from '../lib/format'
  import { go } from '../lib/place.svelte'
  import Dock from '../task/Dock.svelte'
  import type { LiveTask } from '../task/live.svelte'
  import { isLive, isStopped } from '../task/states'
  import Button from '../ui/Button.svelte'
  import Empty from '../ui/Empty.svelte'
  import type { IconName } from '../ui/icons'
  import Meter from '../ui/Meter.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import Graph from './Graph.svelte'
  import LeafTimeline from './LeafTimeline.svelte'
  import { t } from './strings'

  let { task, live }: { task: Task; live: LiveTask } = $props()

  const actions: [LeafAction, IconName, LeafState[]][] = [
    ['retry', 'play', ['failed', 'skipped', 'paused']],
    ['pause', 'paused', ['pending', 'ready', 'running']],
    ['skip', 'dropped', ['pending', 'ready', 'running', 'failed', 'paused']],
  ]

  const leaves = $derived(task.leaves ?? [])
  const first = (state: LeafState) => leaves.find((leaf) => leaf.state === state)
  let chosen = $state(untrack(() => (first('failed') ?? first('running'))?.id))
  const leaf = $derived(leaves.find(({ id }) => id === chosen) ?? leaves[0])
  const done = $derived(leaves.filter(({ state }) => state === 'done').length)
  const { tokens_in: input, tokens_cached: cached } = $derived(task.cost)
</script>

<div class="overview">
  <p class="row small muted">
    <Meter share={done / leaves.length} />
    <span class="grow figure">{t.progress(done, leaves.length)}</span>
    {t.cache(input && cached != null ? percent(cached / input) : unknown)}
  </p>
  <Graph {leaves} chosen={leaf?.id} onchoose={(id) => (chosen = id)} />
</div>

{#if leaf}
  {const { id, task: own, title, state, needs, error } = $derived(leaf)}
  <div class="leaf row">
    <h2 class="clip">{title}</h2>
    <span class={['grow clip small', error ? 'bad' : 'muted']} title={error}>
      {#if error}<Sentence text={error} />{:else if needs?.length}{t.needs(needs.join(', '))}{/if}
    </span>
    {#each actions as [action, icon, from] (action)}
      {#if from.includes(state) && (isLive(task) || isStopped(task))}
        <Button {icon} onclick={() => live.after(call('steer_leaf', { id: task.id, leaf: id, action }))}>
          {action === 'retry' && state === 'paused' ? t.unpause : t[action]}
        </Button>
      {/if}
    {/each}
    {#if own}<Button kind="quiet" icon="external" onclick={() => go('task', own)}>{t.open}</Button>{/if}
  </div>
  {#if own}{#key own}<LeafTimeline id={own} />{/key}{:else}<div class="idle fill">
      <Empty icon="clock" title={t.notStarted} />
    </div>{/if}
{/if}
<Dock {task} {live} brief />

<style>
  .overview {
    display: flex;
    /* It gives way long before a request does. */
    flex: 0 100 auto;
    flex-direction: column;
    min-height: 0;
    overflow: hidden;
    background: var(--sunken);
  }
  p {
    padding: var(--s3) 20px 0;
  }
  .leaf {
    flex: none;
    height: 44px;
    padding-inline: 20px var(--s3);
    border-block: var(--line);
  }
  h2 {
    max-width: 45%;
    font-size: var(--text-md);
  }
  .idle {
    overflow: hidden;
  }
</style>
