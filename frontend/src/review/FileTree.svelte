<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity'
  import ChangeSize from '../ui/ChangeSize.svelte'
  import Exact from '../ui/Exact.svelte'
  import Icon from '../ui/Icon.svelte'
  import Virtual from '../ui/Virtual.svelte'
  import type { FileDiff } from './file.svelte'
  import type { Review } from './review.svelte'
  import { statusNames, t } from './strings'
  import { treeRows, type TreeRow } from './tree'

  let { review, current, onopen }: { review: Review; current?: FileDiff; onopen: (diff: FileDiff) => void } = $props()

  const closed = new SvelteSet<string>()
  const tones = { added: 'good', deleted: 'bad', modified: 'muted', renamed: 'accent' }
  let filter = $state('')
  let list = $state<ReturnType<typeof Virtual<TreeRow<FileDiff>>>>()

  const matching = $derived(review.files.filter(({ file }) => file.path.toLowerCase().includes(filter.toLowerCase())))
  const rows = $derived(
    treeRows(
      matching,
      (diff) => diff.file.path,
      (folder) => closed.has(folder),
    ),
  )

  $effect(() => {
    const index = rows.findIndex((row) => row.path === current?.file.path)
    if (index >= 0) queueMicrotask(() => list?.reveal(index))
  })

  function open({ folder, path, files: [first] }: TreeRow<FileDiff>) {
    if (!folder && first) onopen(first)
    else if (!closed.delete(path)) closed.add(path)
  }
</script>

{#snippet pick(files: FileDiff[], label: string)}
  {#if review.landable}
    {const all = $derived(files.every((diff) => !diff.kept))}
    <label class="pick">
      <input
        type="checkbox"
        aria-label={label}
        title={label}
        checked={all}
        indeterminate={!all && files.some((diff) => diff.included)}
        onchange={() => files.forEach((diff) => diff.include(!all))}
      />
    </label>
  {/if}
{/snippet}

<div class="tree">
  <div class="filter row">
    <Icon name="search" size={14} tone="muted" />
    <input class="bare" aria-label={t.filter} placeholder={t.filter} bind:value={filter} />
    {@render pick(matching, t.landAll)}
  </div>
  {#if !rows.length}<p class="muted">{t.noMatch}</p>{/if}
  <Virtual items={rows} key={(row) => row.path} estimate={() => 26} label={t.tree} bind:this={list}>
    {#snippet children(row)}
      {const diff = $derived(row.folder ? undefined : row.files[0])}
      <div class={['entry row', { current: diff && diff === current }]}>
        <button
          class="row grow"
          style:padding-left="{6 + row.depth * 12}px"
          title={diff ? `${row.path} · ${statusNames[diff.file.status]}` : row.path}
          aria-expanded={diff ? undefined : !closed.has(row.path)}
          onclick={() => open(row)}
        >
          {#if diff}
            {const viewed = $derived(review.isViewed(diff))}
            <Icon name={viewed ? 'check' : 'file'} size={14} tone={viewed ? 'muted' : tones[diff.file.status]} />
            <span class={['grow clip', { muted: viewed }]}><Exact text={row.name} /></span>
            <ChangeSize added={diff.file.added} removed={diff.file.removed} />
          {:else}
            <Icon name={closed.has(row.path) ? 'right' : 'down'} size={14} tone="muted" />
            <span class="grow clip muted"><Exact text={row.name} /></span>
          {/if}
        </button>
        {@render pick(row.files, t.landPath(row.path))}
      </div>
    {/snippet}
  </Virtual>
</div>

<style>
  .tree {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(190px, 22%, 300px);
    border-right: var(--line);
  }
  .filter {
    flex: none;
    height: 40px;
    padding: 0 var(--s2) 0 var(--s3);
  }
  .filter:has(.bare:focus) {
    box-shadow: inset 0 -1px var(--accent-text);
  }
  p {
    padding: var(--s2) var(--s3);
  }
  .entry {
    gap: 0;
    height: 26px;
    margin-inline: 6px;
    padding-right: 2px;
    border-radius: var(--radius);
  }
  .entry:hover {
    background: var(--hover);
  }
  .entry.current {
    background: var(--selected);
  }
  button {
    gap: 6px;
    height: 100%;
    padding-right: var(--s1);
  }
  .pick {
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    height: 24px;
    cursor: pointer;
  }
</style>
