<!-- @component A block of diff lines, unified or split, each with its comments beneath. -->
<script lang="ts">
  import Code from '../syntax/Code.svelte'
  import Comments from './Comments.svelte'
  import type { Item } from './file.svelte'
  import { spansOf, type DiffLine } from './lines'
  import type { Review } from './review.svelte'
  import { t } from './strings'
  import { placeOf } from './comments.svelte'

  let { item, review }: { item: Extract<Item, { kind: 'lines' }>; review: Review } = $props()

  /** Laying out a megabyte of minified code would stall the scroll, so it waits to be asked for. */
  const longest = 4000
  const tones: Record<string, string> = { '+': 'added', '-': 'removed' }
  const { diff, rows, hunk } = $derived(item)
  const cursor = $derived(review.cursor?.key === item.key ? review.cursor.row : -1)
  let whole = $state(false)

  function comment(line: DiffLine, row: number) {
    review.cursor = { key: item.key, row }
    review.comments.edit(placeOf(diff.file.path, line))
  }
</script>

{#snippet number(line: DiffLine, shown: number | undefined, row: number)}
  <button
    class="number"
    tabindex="-1"
    aria-label={t.commentOn(line.new ?? line.old ?? 0)}
    data-number={shown}
    onclick={() => comment(line, row)}
  ></button>
{/snippet}

{#snippet cell(line: DiffLine | undefined, side: 'old' | 'new' | 'both', row: number)}
  {#if line}
    {const cut = $derived(!whole && line.text.length > longest)}
    <div class={['line', side, tones[line.op]]}>
      {#if side !== 'new'}{@render number(line, line.old, row)}{/if}
      {#if side !== 'old'}{@render number(line, line.new, row)}{/if}
      <code data-op={line.op}>
        <Code spans={cut ? [{ text: line.text.slice(0, longest) }] : spansOf(line, diff.language)} />{#if cut}<button
            class="badge warn"
            onclick={() => (whole = true)}
          >
            {t.wholeLine(line.text.length)}
          </button>{/if}{#if line.noNewline}<span class="badge">{t.noNewline}</span>{/if}
      </code>
    </div>
  {:else}
    <div class="line absent"></div>
  {/if}
{/snippet}

<div class={['lines mono', { skipped: hunk !== undefined && !diff.keeps(hunk) }]}>
  {#each rows as row, index (index)}
    <div class={['pair', { cursor: index === cursor }]}>
      {#if row.length === 1}
        {@render cell(row[0], 'both', index)}
      {:else}
        {@render cell(row[0], 'old', index)}
        {@render cell(row[1], 'new', index)}
      {/if}
    </div>
    {#if review.comments.any}
      {#each row[0] === row[1] ? [row[0]] : row as line, side (side)}
        {#if line}<Comments comments={review.comments} place={placeOf(diff.file.path, line)} />{/if}
      {/each}
    {/if}
  {/each}
</div>

<style>
  .lines {
    line-height: 20px;
  }
  .pair {
    position: relative;
    display: flex;
    scroll-margin: 80px;
  }
  .cursor::after {
    content: '';
    position: absolute;
    inset: 0;
    border: 1px solid var(--accent-text);
    border-left-width: 3px;
    pointer-events: none;
  }
  .line {
    display: flex;
    flex: 1 1 0;
    min-width: 0;
  }
  .line + .line {
    box-shadow: -1px 0 var(--border);
  }
  .added {
    --mark: var(--good-mark);
    --sign: var(--good);
    background: var(--good-soft);
  }
  .removed {
    --mark: var(--bad-mark);
    --sign: var(--bad);
    background: var(--bad-soft);
  }
  .absent,
  .skipped .line:is(.added, .removed) {
    --mark: var(--selected);
    --sign: var(--muted);
    background: var(--sunken);
  }
  .number {
    display: flex;
    flex: none;
    justify-content: flex-end;
    width: 44px;
    padding-right: 6px;
    color: var(--sign, var(--muted));
    font-size: var(--text-xs);
  }
  .number::before {
    content: attr(data-number);
  }
  code {
    position: relative;
    flex: 1;
    min-width: 0;
    padding: 0 var(--s3) 0 var(--s5);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    tab-size: 4;
  }
  code::before {
    content: attr(data-op);
    position: absolute;
    left: var(--s2);
    color: var(--sign);
  }
  /* The sign's place offers a comment under the pointer. */
  .number:last-of-type {
    position: relative;
  }
  .line:hover .number:last-of-type::after {
    content: '+';
    position: absolute;
    top: 1px;
    right: -20px;
    z-index: 1;
    width: 18px;
    border-radius: var(--radius-sm);
    background: var(--accent);
    color: var(--on-accent);
    font: 500 var(--text-lg) / 18px var(--sans);
    text-align: center;
  }
  .badge {
    margin-left: var(--s2);
    font-family: var(--sans);
    user-select: none;
  }
  /* A selection stays on the side where it began. */
  .lines:has(.old:active) .new,
  .lines:has(.new:active) .old {
    user-select: none;
  }
</style>
