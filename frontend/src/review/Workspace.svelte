<!-- @component One revision under review: the tree, the diff, and the bar that sends it on. -->
<script lang="ts">
  import { offer } from '../lib/commands.svelte'
  import { common } from '../lib/strings'
  import type { LiveTask } from '../task/live.svelte'
  import Standing from '../task/Standing.svelte'
  import { isFinished, isStopped } from '../task/states'
  import { t as taskText } from '../task/strings'
  import Button from '../ui/Button.svelte'
  import ChangeSize from '../ui/ChangeSize.svelte'
  import Segmented from '../ui/Segmented.svelte'
  import Deliver from './Deliver.svelte'
  import DiffList from './DiffList.svelte'
  import type { FileDiff } from './file.svelte'
  import FileTree from './FileTree.svelte'
  import Overview from './Overview.svelte'
  import { layout, type Review } from './review.svelte'
  import SendComments from './SendComments.svelte'
  import { t } from './strings'

  let { review, live }: { review: Review; live: LiveTask } = $props()

  const { task, files, picks } = $derived(review)
  const unsent = $derived(isFinished(task) ? 0 : review.comments.drafts.length)
  const deliverable = $derived(review.landable && picks?.length !== 0)
  let list = $state<ReturnType<typeof DiffList>>()
  let current = $state<FileDiff>()
  let dialog = $state<'land' | 'pr' | 'comments'>()

  const onclose = () => (dialog = undefined)
  const toggleTree = () => (layout.value = { ...layout.value, tree: !layout.value.tree })

  function setSplit(split: boolean) {
    const reading = current
    review.cursor = undefined
    layout.value = { ...layout.value, split }
    if (reading !== files[0]) void list?.show(reading)
  }

  $effect(() => review.remember())

  offer(() => [
    deliverable && { title: `${t.land}…`, icon: 'land', shortcut: 'l', run: () => (dialog = 'land') },
    deliverable && { title: `${t.pullRequest}…`, icon: 'branch', run: () => (dialog = 'pr') },
    unsent > 0 && { title: t.sendComments(unsent), icon: 'comment', shortcut: 'r', run: () => (dialog = 'comments') },
    { title: t.toggleSplit, icon: 'split', shortcut: 's', run: () => setSplit(!layout.value.split) },
    { title: t.toggleTree, icon: 'sidebar', shortcut: 'b', run: toggleTree },
  ])
</script>

<div class="panes">
  {#if layout.value.tree}<FileTree {review} {current} onopen={(diff) => list?.show(diff)} />{/if}
  <div class="fill">
    <div class="standing stack tight"><Standing {task} {live} /></div>
    <DiffList {review} bind:current bind:this={list}>
      {#snippet head()}<Overview {review} onopen={(diff) => list?.show(diff)} />{/snippet}
    </DiffList>
  </div>
</div>

<div class="bar row">
  <Button kind="quiet" icon="sidebar" label={t.toggleTree} onclick={toggleTree} />
  <Segmented
    label={t.layout}
    options={{ unified: t.unified, split: t.split }}
    value={layout.value.split ? 'split' : 'unified'}
    onchange={(value) => setSplit(value === 'split')}
  />
  <span class="grow clip small muted">
    {common.files(files.length)}&ensp;<ChangeSize added={task.change.added} removed={task.change.removed} />
    {#if !isFinished(task)}&ensp;·&ensp;{t.viewedCount(
        files.filter((diff) => review.isViewed(diff)).length,
        files.length,
      )}{/if}
  </span>
  {#if unsent}<Button icon="comment" onclick={() => (dialog = 'comments')}>{t.sendComments(unsent)}</Button>{/if}
  {#if review.landable}
    <Button kind="quiet" onclick={() => live.act('discard')}>{taskText.discard}</Button>
    <Button disabled={!deliverable} onclick={() => (dialog = 'pr')}>{t.pullRequestShort}</Button>
    <Button
      kind={isStopped(task) ? 'danger' : 'primary'}
      icon="land"
      disabled={!deliverable}
      onclick={() => (dialog = 'land')}
    >
      {picks ? t.landSome(picks.length, files.length) : isStopped(task) ? t.landAnyway : t.land}
    </Button>
  {/if}
</div>

{#if dialog === 'comments'}
  <SendComments {review} {live} {onclose} />
{:else if dialog}
  <Deliver how={dialog} {review} {live} {onclose} />
{/if}

<style>
  .panes {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .standing:has(:global(*)) {
    padding: var(--s3) var(--s3) var(--s1);
  }
  .bar {
    flex: none;
    height: 48px;
    padding-inline: var(--s2) var(--s3);
    border-top: var(--line);
  }
  .bar > span {
    margin-left: var(--s1);
  }
</style>
