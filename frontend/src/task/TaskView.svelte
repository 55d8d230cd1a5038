<!-- @component One task: its header, and a tab for each way to look at it. Key it by the task's id. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { offer } from '../lib/commands.svelte'
  import { go, href, place } from '../lib/place.svelte'
  import Button from '../ui/Button.svelte'
  import Lazy from '../ui/Lazy.svelte'
  import Notice from '../ui/Notice.svelte'
  import Pending from '../ui/Pending.svelte'
  import Attempts from './Attempts.svelte'
  import Dock from './Dock.svelte'
  import { LiveTask } from './live.svelte'
  import { t } from './strings'
  import TaskDialogs from './TaskDialogs.svelte'
  import TaskHeader from './TaskHeader.svelte'
  import Timeline from './Timeline.svelte'

  let { id }: { id: string } = $props()

  const live = new LiveTask(untrack(() => id))
  const { task } = $derived(live)
  const tabs = $derived([
    { name: 'timeline', title: t.timeline, count: 0 },
    { name: 'changes', title: t.changes, count: task?.change.files },
    { name: 'attempts', title: t.attempts, count: task?.attempts?.length },
    ...(task?.leaves?.length ? [{ name: 'plan', title: t.plan, count: task.leaves.length }] : []),
  ])

  // A task opens on what it needs, and then stays put whatever becomes of it.
  const loaded = $derived(task !== undefined)
  const opening = $derived(loaded && untrack(firstTab))
  const tab = $derived(tabs.find(({ name }) => name === place.tab)?.name ?? opening)

  function firstTab() {
    if (task?.state === 'review' || task?.state === 'conflict') return 'changes'
    return task?.leaves?.length ? 'plan' : 'timeline'
  }

  offer(() =>
    tabs.map(({ name, title }, index) => ({
      title: t.show(title),
      shortcut: `${index + 1}`,
      run: () => go('task', id, name),
    })),
  )
</script>

{#if task}
  <header>
    <TaskHeader {task} {live} />
    <nav class="row" aria-label={t.views}>
      {#each tabs as { name, title, count } (name)}
        <a class="row" href={href('task', id, name)} aria-current={name === tab ? 'page' : undefined}>
          {title}{#if count}<span class="badge figure">{count}</span>{/if}
        </a>
      {/each}
    </nav>
  </header>

  {#if task.approval && (tab === 'changes' || tab === 'attempts')}
    <div class="request">
      <Notice tone="warn">
        {t.requestWaits}
        {#snippet actions()}<Button onclick={() => go('task', id, 'timeline')}>{t.seeRequest}</Button>{/snippet}
      </Notice>
    </div>
  {/if}
  {#if tab === 'changes'}
    <Lazy load={() => import('../review/ReviewTab.svelte')} props={{ task, live }} />
  {:else if tab === 'attempts'}
    <Attempts {task} {live} />
  {:else if tab === 'plan'}
    <Lazy load={() => import('../plan/PlanTab.svelte')} props={{ task, live }} />
  {:else}
    <Timeline {task} />
    <Dock {task} {live} />
  {/if}
  {#if live.dialog}<TaskDialogs {task} {live} />{/if}
{:else}
  <Pending error={live.error} retry={live.refresh} />
{/if}

<style>
  header {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    padding: var(--s3) var(--s3) 0 20px;
    border-bottom: var(--line);
  }
  .request {
    padding: var(--s3) var(--s3) var(--s1);
  }
  nav {
    gap: 20px;
    margin-bottom: -1px;
  }
  a {
    gap: 6px;
    height: 38px;
    padding-top: var(--s1);
    border-bottom: 2px solid transparent;
    color: var(--muted);
    font-weight: 500;
  }
  a:hover,
  a[aria-current] {
    color: var(--text);
  }
  a[aria-current] {
    border-color: var(--accent-text);
  }
</style>
