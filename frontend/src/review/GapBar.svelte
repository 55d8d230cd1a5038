<!-- @component The bar above a hunk: it offers the unchanged lines, and the choice to land the hunk. -->
<script lang="ts">
  import { attempt } from '../lib/toasts.svelte'
  import Exact from '../ui/Exact.svelte'
  import Icon from '../ui/Icon.svelte'
  import type { Item } from './file.svelte'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  let { item, review }: { item: Extract<Item, { kind: 'gap' }>; review: Review } = $props()
  const { diff, gap, hidden, section } = $derived(item)
  const expand = (by: number) => attempt(() => review.expand(diff, gap, by))
</script>

<div class="row small muted">
  {#if hidden}
    <button class="more" aria-label={t.expand} title={t.expand} onclick={() => expand(20)}>
      <Icon name="expand" size={14} />
    </button>
    <button class="figure" onclick={() => expand(hidden)}>{t.unchanged(hidden)}</button>
  {:else}
    <span class="place">{t.hunk(gap.index + 1, diff.hunks.length)}</span>
  {/if}
  <code class="grow clip"><Exact text={section ?? ''} /></code>
  {#if review.landable && diff.hunks.length > 1 && gap.index < diff.hunks.length}
    <label class="row">
      <input
        type="checkbox"
        aria-label={t.landHunk(gap.index + 1, diff.file.path)}
        checked={diff.keeps(gap.index)}
        onchange={() => diff.toggleHunk(gap.index)}
      />
      {t.land}
    </label>
  {/if}
</div>

<style>
  div {
    height: 28px;
    padding-right: var(--s3);
    background: var(--sunken);
  }
  button {
    height: 100%;
  }
  button:hover {
    color: var(--accent-text);
  }
  .more {
    display: grid;
    place-items: center;
    width: 44px;
  }
  .place {
    padding-left: 52px;
  }
  code {
    padding-left: var(--s2);
    font-size: var(--text-xs);
  }
  label {
    gap: 6px;
    height: 100%;
    cursor: pointer;
  }
</style>
