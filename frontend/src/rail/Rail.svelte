<!-- @component The tasks of every repository, and the way to every other screen. -->
<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity'
  import { feed } from '../api/feed.svelte'
  import type { Row } from '../api/types'
  import { offer } from '../lib/commands.svelte'
  import { onKeys, shortcutLabel } from '../lib/keys'
  import { go, href, place } from '../lib/place.svelte'
  import { pause, Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import { attempt } from '../lib/toasts.svelte'
  import PhoneAlerts from '../phone/PhoneAlerts.svelte'
  import Icon from '../ui/Icon.svelte'
  import type { IconName } from '../ui/icons'
  import Pending from '../ui/Pending.svelte'
  import Virtual from '../ui/Virtual.svelte'
  import { Inbox, type Group } from './inbox.svelte'
  import { t } from './strings'
  import TaskLink from './TaskLink.svelte'

  let { onpalette }: { onpalette: () => void } = $props()

  interface Entry {
    key: string
    group: Group
    /** Without one, the entry is the group's heading. */
    row?: Row
  }

  const closed = new SvelteSet<string>()
  let query = $state('')
  let search: HTMLInputElement
  let list = $state<ReturnType<typeof Virtual<Entry>>>()

  const inbox = new Resource((signal) => {
    if (!feed.connections) return
    const next = new Inbox(query.trim())
    signal.addEventListener('abort', feed.listen({ rows: (rows) => next.update(rows) }))
    return pause(query ? 120 : 0, signal).then(() => next.load())
  })

  const entries = $derived(
    (inbox.value?.groups ?? [])
      .filter((group) => group.rows.length)
      .flatMap((group): Entry[] => [
        { key: group.name, group },
        ...(closed.has(group.name) ? [] : group.rows.map((row) => ({ key: row.id, group, row }))),
      ]),
  )

  function onview(first: number, end: number) {
    for (const { group, row } of entries.slice(first, end + 20)) {
      if (group.more && row === group.rows.at(-1) && feed.status === 'online') void attempt(() => group.loadMore())
    }
  }

  function step(by: number, among = entries.filter((entry) => entry.row)) {
    const at = among.findIndex((entry) => entry.key === place.subject)
    const next = among.at(at < 0 ? 0 : (at + by) % among.length)
    if (!next) return
    go('task', next.key)
    void list?.reveal(entries.indexOf(next))
  }

  const nextNeeded = () =>
    step(
      1,
      entries.filter((entry) => entry.row && entry.group.name === 'needsYou'),
    )

  $effect(() => {
    if (inbox.value?.query) return
    const count = inbox.value?.needsYou.rows.length
    document.title = count ? `(${count}) Troika` : 'Troika'
  })

  offer(() => [
    { title: t.search, icon: 'search', shortcut: '/', run: () => search.select() },
    { title: t.nextNeeded, icon: 'attention', shortcut: 'mod+j', run: nextNeeded },
    { title: t.next, icon: 'latest', shortcut: 'alt+arrowdown', run: () => step(1) },
    { title: t.previous, icon: 'send', shortcut: 'alt+arrowup', run: () => step(-1) },
  ])
</script>

{#snippet link(screen: string, icon: IconName, title: string)}
  <a class="item" href={href(screen)} aria-current={place.screen === screen ? 'page' : undefined}>
    <Icon name={icon} tone="muted" />{title}
  </a>
{/snippet}

<nav aria-label="Troika">
  <div class="top">
    <div class="brand row">
      <img src="/icon.svg" alt="" width="20" height="20" />
      <strong class="grow">Troika</strong>
      <button class="badge" title={t.palette} onclick={onpalette}>
        <span class="unseen">{t.palette}</span>{shortcutLabel('mod+k')}
      </button>
    </div>
    {@render link('', 'plus', common.newTask)}
    <label class="item search">
      <Icon name="search" tone="muted" />
      <input
        class="bare"
        aria-label={t.search}
        placeholder={t.search}
        bind:value={query}
        bind:this={search}
        onkeydown={onKeys({ enter: () => step(1), escape: () => (query ? (query = '') : search.blur()) })}
      />
    </label>
  </div>

  <div class="fill">
    {#if !inbox.value}
      {#if feed.status === 'online'}<Pending error={inbox.error} retry={inbox.reload} />{/if}
    {:else if !entries.length}
      <p class="muted small">{inbox.value.query ? t.noMatch : t.none}</p>
    {:else}
      <Virtual
        items={entries}
        key={(entry) => entry.key}
        estimate={(entry) => (entry.row ? 50 : 36)}
        label={t.tasks}
        {onview}
        bind:this={list}
      >
        {#snippet children({ group, row })}
          {#if row}
            <TaskLink {row} />
          {:else}
            <button
              class="group row small muted"
              aria-expanded={!closed.has(group.name)}
              onclick={() => closed.delete(group.name) || closed.add(group.name)}
            >
              {t[group.name]}
              <span class="figure">{group.rows.length}{group.more ? '+' : ''}</span>
              {#if closed.has(group.name)}<Icon name="right" size={12} />{/if}
            </button>
          {/if}
        {/snippet}
      </Virtual>
    {/if}
  </div>

  <div class="bottom">
    <PhoneAlerts />
    {@render link('insights', 'chart', common.insights)}
    {@render link('settings', 'settings', common.settings)}
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(216px, 20vw, 288px);
    border-right: var(--line);
    background: var(--sunken);
  }
  .top,
  .bottom {
    display: grid;
    gap: 1px;
    padding: 0 var(--s2);
  }
  .bottom {
    padding-block: var(--s2);
  }
  .brand {
    height: 52px;
    padding: 0 var(--s2) 0 6px;
    gap: 6px;
    font-size: var(--text-lg);
  }
  .search:focus-within {
    outline: 1px solid var(--accent-text);
    background: var(--surface);
  }
  .group {
    gap: 6px;
    width: 100%;
    height: 24px;
    margin-top: var(--s3);
    padding: 0 var(--s4);
    font-weight: 500;
  }
  .group .figure {
    font-weight: 400;
  }
  p {
    padding: var(--s5) var(--s4);
  }
</style>
