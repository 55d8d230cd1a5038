<!-- @component The commands of a task that need a word more: retry, resume, rewind and take over. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '../api/call'
  import type { Pair, Task } from '../api/types'
  import Candidates from '../compose/Candidates.svelte'
  import Limits from '../compose/Limits.svelte'
  import { Resource } from '../lib/resource.svelte'
  import Copyable from '../ui/Copyable.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Pending from '../ui/Pending.svelte'
  import type { LiveTask } from './live.svelte'
  import { chosenAttempt } from './states'
  import { t } from './strings'

  let { task, live }: { task: Task; live: LiveTask } = $props()

  const { id, repo, title, options } = untrack(() => task)
  const checkpoints = $derived(chosenAttempt(task)?.checkpoints ?? [])
  let limits = $state({ budget: options.budget ?? '', deadline: options.deadline ?? '' })
  let pair = $state<Pair>()
  let number = $state(1)

  const route = new Resource(() => (live.dialog === 'retry' ? call('route', { repo, text: title }) : undefined))
  const opened = new Resource(() => (live.dialog === 'open' ? call('take_over', { id }) : undefined))

  const onclose = () => (live.dialog = undefined)
  const retry = () => live.after(call('retry', { id, adapter: '', model: '', ...pair, ...limits }))
  const resume = () => live.after(call('resume', { id, ...limits }))
  const rewind = () => live.after(call('rewind', { id, number }))
</script>

{#if live.dialog === 'retry'}
  <Dialog title={t.retryTitle} action={t.start} wide onsubmit={retry} {onclose}>
    <p class="muted">{t.retryHint}</p>
    {#if route.value}
      <div class="card"><Candidates decision={route.value} pinned={pair} onpick={(picked) => (pair = picked)} /></div>
    {:else}
      <Pending error={route.error} retry={route.reload} />
    {/if}
    <Limits {limits} onchange={(changed) => (limits = changed)} />
  </Dialog>
{:else if live.dialog === 'resume'}
  <Dialog title={t.resume} action={t.resume} onsubmit={resume} {onclose}>
    <Limits {limits} onchange={(changed) => (limits = changed)} />
  </Dialog>
{:else if live.dialog === 'rewind'}
  <Dialog title={t.rewindTitle} action={t.rewindAction} onsubmit={rewind} {onclose}>
    <p class="muted">{t.rewindHint}</p>
    {#each checkpoints.keys() as index (index)}
      <label class="row">
        <input type="radio" name="checkpoint" value={index + 1} bind:group={number} />{t.checkpoint(index + 1)}
      </label>
    {/each}
  </Dialog>
{:else}
  <Dialog title={t.takeOverTitle} action={t.openInEditor} onsubmit={() => call('open', { id })} {onclose}>
    <p class="muted">{t.takeOverHint}</p>
    {#if opened.value}<Copyable text={opened.value.worktree} />{:else}<Pending error={opened.error} />{/if}
  </Dialog>
{/if}
