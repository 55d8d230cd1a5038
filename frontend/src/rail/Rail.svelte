<!-- @component The tasks of every repository, and the way to every other screen. -->
<script lang="ts">
  import { tick } from 'svelte'
  import { MediaQuery, SvelteSet } from 'svelte/reactivity'
  import { feed } from '../api/feed.svelte'
  import type { Row } from '../api/types'
  import { offer } from '../lib/commands.svelte'
  import { onKeys, shortcutLabel } from '../lib/keys'
  import { go, href, place } from '../lib/place.svelte'
  import { pause, Resource } from '../lib/resource.svelte'
  import { Stored } from '../lib/stored.svelte'
  import { common } from '../lib/strings'
  import { attempt } from '../lib/toasts.svelte'
  import PhoneAlerts from '../phone/PhoneAlerts.svelte'
  import Button from '../ui/Button.svelte'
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
  let search = $state<HTMLInputElement>()
  let list = $state<ReturnType<typeof Virtual<Entry>>>()

  // A narrow window has no room for it, so there it opens over the page, until something is chosen.
  const narrow = new MediaQuery('max-width: 960px')
  const folded = new Stored('rail/folded', false)
  let overPage = $state(false)
  const open = $derived(narrow.current ? overPage : !folded.value)
  const setOpen = (open: boolean) => (narrow.current ? (overPage = open) : (folded.value = !open))
  const withdraw = () => (overPage = false)

  async function startSearch() {
    setOpen(true)
    await tick()
    search?.select()
  }

  function endSearch() {
    if (query) return (query = '')
    search?.blur()
    withdraw()
  }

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

  function walk(by: number) {
    list?.focus()
    step(by)
  }

  const nextNeeded = () =>
    step(
      1,
      entries.filter((entry) => entry.row && entry.group.name === 'needsYou'),
    )

  /** How many tasks need the user, or nothing. A search leaves it as it was. */
  let needed = $state('')
  $effect(() => {
    if (!inbox.value?.query) needed = inbox.value?.needsYou.rows.length ? inbox.value.needsYou.count : ''
    document.title = needed ? `(${needed}) Troika` : 'Troika'
  })

  offer(() => [
    { title: t.search, icon: 'search', shortcut: '/', run: startSearch },
    { title: t.nextNeeded, icon: 'attention', shortcut: 'mod+j', run: nextNeeded },
    { title: t.next, icon: 'latest', shortcut: 'alt+arrowdown', run: () => step(1) },
    { title: t.previous, icon: 'send', shortcut: 'alt+arrowup', run: () => step(-1) },
    { title: t.toggle, icon: 'sidebar', shortcut: 'mod+b', run: () => setOpen(!open) },
  ])
</script>

{#snippet link(screen: string, icon: IconName, title: string)}
  <a
    class="item"
    href={href(screen)}
    title={open ? undefined : title}
    aria-current={place.screen === screen ? 'page' : undefined}
  >
    <Icon name={icon} tone="muted" /><span class="clip">{title}</span>
  </a>
{/snippet}

<svelte:window onhashchange={withdraw} />

{#if open && narrow.current}<div class="place">
    <div class="scrim" role="presentation" onclick={withdraw}></div>
  </div>{/if}
<nav class={{ slim: !open, over: open && narrow.current }} aria-label="Troika">
  <div class="top">
    <div class="brand row">
      {#if open}
        <img src="/icon.svg" alt="" width="20" height="20" />
        <strong class="grow">Troika</strong>
        <button class="badge" title={t.palette} onclick={onpalette}>
          <span class="unseen">{t.palette}</span>{shortcutLabel('mod+k')}
        </button>
      {/if}
      <Button kind="quiet" icon="sidebar" label={t.toggle} onclick={() => setOpen(!open)} />
    </div>
    {@render link('', 'plus', common.newTask)}
    {#if open}
      <label class="item search">
        <Icon name="search" tone="muted" />
        <input
          class="bare"
          aria-label={t.search}
          placeholder={t.search}
          bind:value={query}
          bind:this={search}
          onkeydown={onKeys({ enter: () => step(1), escape: endSearch })}
        />
      </label>
    {:else}
      <button class="item" title={t.search} onclick={startSearch}><Icon name="search" tone="muted" /></button>
      {#if needed}
        <button class="item needed" title={t.nextNeeded} aria-label="{t.needsYou}: {needed}" onclick={nextNeeded}>
          <span class="badge warn figure">{needed}</span>
        </button>
      {/if}
    {/if}
  </div>

  <!-- The arrow keys walk the tasks, since Tab would have to pass every one of them to reach the page. -->
  <div class="fill" role="presentation" onkeydown={onKeys({ arrowdown: () => walk(1), arrowup: () => walk(-1) })}>
    {#if !open || !inbox.value}
      {#if open && feed.status === 'online'}<Pending error={inbox.error} retry={inbox.reload} />{/if}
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
              <span class="figure">{group.count}</span>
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
  .slim,
  .place {
    flex: none;
    width: 49px;
  }
  .slim :global(.clip) {
    position: absolute;
    width: 1px;
    opacity: 0;
  }
  .slim .brand,
  .needed {
    justify-content: center;
    padding: 0;
  }
  .over,
  .scrim {
    position: fixed;
    z-index: 20;
    inset: 0;
  }
  .over {
    width: 288px;
    box-shadow: var(--shadow-high);
  }
  .scrim {
    background: var(--scrim);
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
    padding-left: 6px;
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
