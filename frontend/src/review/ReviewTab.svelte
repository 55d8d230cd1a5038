<!-- @component The Changes tab: it follows the task from one revision to the next. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { feed } from '../api/feed.svelte'
  import type { Task } from '../api/types'
  import { Resource } from '../lib/resource.svelte'
  import type { LiveTask } from '../task/live.svelte'
  import { isLive } from '../task/states'
  import Empty from '../ui/Empty.svelte'
  import Pending from '../ui/Pending.svelte'
  import { openReview, type Review } from './review.svelte'
  import { t } from './strings'
  import Workspace from './Workspace.svelte'

  let { task, live }: { task: Task; live: LiveTask } = $props()

  const version = $derived(`${task.base.files}..${task.revision}@${feed.connections}`)
  const review: Resource<Review | undefined> = new Resource((signal) => {
    void version
    // A new revision would take the box away in mid-word, and the rest would run as shortcuts.
    return typing ? Promise.resolve(untrack(() => review.value)) : untrack(() => openReview(task, signal))
  })
  const typing = $derived(!!review.value?.comments.typing)

  $effect.pre(() => {
    if (review.value) review.value.task = task
  })
</script>

<!-- Coming back from an editor shows what was changed there by hand. -->
<svelte:window onfocus={review.reload} />

{#if !review.value}
  <Pending error={review.error} retry={review.reload} />
{:else if !review.value.files.length}
  <Empty icon="diff" title={t.nothing} text={isLive(task) ? t.nothingYet : undefined} />
{:else}
  {#key review.value}<Workspace review={review.value} {live} />{/key}
{/if}
