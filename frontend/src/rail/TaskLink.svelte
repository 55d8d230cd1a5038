<script lang="ts">
  import type { Row } from '../api/types'
  import { baseName, pairName, when } from '../lib/format'
  import { href, place } from '../lib/place.svelte'
  import { stateNames } from '../lib/strings'
  import ChangeSize from '../ui/ChangeSize.svelte'
  import StateIcon from '../ui/StateIcon.svelte'

  let { row }: { row: Row } = $props()
</script>

<a
  class="item"
  tabindex="-1"
  href={href('task', row.id)}
  title="{row.title}&#10;{pairName(row)}"
  aria-current={place.screen === 'task' && place.subject === row.id ? 'page' : undefined}
>
  <StateIcon state={row.state} />
  <bdi class="title clip">{row.title}</bdi>
  <span class="about row small muted">
    <span class="grow clip"><bdi>{baseName(row.repo)}</bdi> · {stateNames[row.state]}</span>
    {#if row.state === 'review'}
      <ChangeSize added={row.change.added} removed={row.change.removed} />
    {:else}
      <time class="figure" datetime={row.created}>{when(row.created)}</time>
    {/if}
  </span>
</a>

<style>
  a {
    display: grid;
    grid-template-columns: 16px minmax(0, 1fr);
    align-content: center;
    gap: 0 var(--s2);
    width: auto;
    height: 48px;
    margin: 1px var(--s2);
  }
  .title {
    font-weight: 500;
    text-align: left;
  }
  .about {
    grid-column: 2;
  }
</style>
