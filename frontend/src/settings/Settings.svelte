<script lang="ts">
  import { offer } from '../lib/commands.svelte'
  import { go, href, place } from '../lib/place.svelte'
  import { common } from '../lib/strings'
  import Icon from '../ui/Icon.svelte'
  import Lazy from '../ui/Lazy.svelte'
  import { panes } from './panes'

  const pane = $derived(panes.find(({ name }) => name === place.subject) ?? panes[0])

  offer(() =>
    panes.map(({ name, icon, title }) => ({
      title: `${common.settings}: ${title()}`,
      icon,
      run: () => go('settings', name),
    })),
  )
</script>

<div class="page">
  <div class="layout">
    <h1>{common.settings}</h1>
    <nav aria-label={common.settings}>
      {#each panes as { name, icon, title } (name)}
        <a class="item" href={href('settings', name)} aria-current={name === pane.name ? 'page' : undefined}>
          <Icon name={icon} tone="muted" />{title()}
        </a>
      {/each}
    </nav>
    <div class="stack loose">
      {#key pane}<Lazy load={pane.load} props={{}} />{/key}
    </div>
  </div>
</div>

<style>
  .page {
    scrollbar-gutter: stable;
  }
  .layout {
    display: grid;
    grid-template-columns: 164px minmax(0, 1fr);
    align-items: start;
    gap: var(--s5) var(--s6);
    max-width: 900px;
    margin-inline: auto;
  }
  h1 {
    grid-column: 1 / -1;
    padding-left: var(--s2);
  }
  nav {
    position: sticky;
    top: 0;
    display: grid;
    gap: 1px;
  }
</style>
