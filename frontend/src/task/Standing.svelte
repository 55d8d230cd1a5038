<!-- @component Where a resting task stands, with the way on from there. -->
<script lang="ts">
  import type { Task } from '../api/types'
  import Button from '../ui/Button.svelte'
  import Exact from '../ui/Exact.svelte'
  import ExternalLink from '../ui/ExternalLink.svelte'
  import Notice from '../ui/Notice.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import type { LiveTask } from './live.svelte'
  import { isFinished, isStopped } from './states'
  import { t } from './strings'

  let { task, live }: { task: Task; live: LiveTask } = $props()

  const finished = $derived.by(() => {
    if (task.state === 'discarded') return t.discarded
    return task.commit ? t.landedAs(task.commit.slice(0, 7), task.base.branch || 'HEAD') : t.landedInFiles
  })
</script>

{#if isFinished(task)}
  <Notice tone={task.state === 'landed' ? 'good' : 'info'}>
    {finished}
    {#snippet actions()}<Button icon="undo" onclick={() => live.act('undo')}>{t.undo}</Button>{/snippet}
  </Notice>
{:else if task.state === 'conflict'}
  <Notice tone="warn">
    {t.conflict}{#each task.conflicts ?? [] as path (path)}<br /><code><Exact text={path} /></code>{/each}
    {#snippet actions()}<Button kind="primary" onclick={() => live.act('resolve')}>{t.resolve}</Button>{/snippet}
  </Notice>
{:else if isStopped(task)}
  <Notice tone={task.state === 'failed' ? 'bad' : 'warn'}>
    <Sentence text={task.error || t.stopped} />
    {#snippet actions()}
      {#if !task.parent}
        <Button icon="play" onclick={() => live.act('resume')}>{t.resume}</Button>
        <Button icon="route" onclick={() => (live.dialog = 'retry')}>{t.retryShort}</Button>
      {/if}
    {/snippet}
  </Notice>
{:else if task.error}
  <Notice tone="bad"><Sentence text={task.error} /></Notice>
{/if}
{#each task.notices ?? [] as notice, index (index)}<Notice><Sentence text={notice} /></Notice>{/each}
{#if task.pull_request}
  <Notice tone="good">{t.pullRequest}<ExternalLink href={task.pull_request}>{task.pull_request}</ExternalLink></Notice>
{/if}
