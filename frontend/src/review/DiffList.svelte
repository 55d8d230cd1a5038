<!-- @component Every file's diff in one virtual list, with the keys that move through it. -->
<script lang="ts">
  import { tick, type Snippet } from 'svelte'
  import { offer } from '../lib/commands.svelte'
  import Virtual from '../ui/Virtual.svelte'
  import { placeOf } from './comments.svelte'
  import { estimate, type FileDiff, type Item } from './file.svelte'
  import FileHeader from './FileHeader.svelte'
  import FileNote from './FileNote.svelte'
  import Find from './Find.svelte'
  import GapBar from './GapBar.svelte'
  import Images from './Images.svelte'
  import type { DiffLine } from './lines'
  import Lines from './Lines.svelte'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  /** `head` heads the list, and `current` is the file being read. */
  let { review, current = $bindable(), head }: { review: Review; current?: FileDiff; head: Snippet } = $props()

  const items = $derived<(Item | null)[]>([null, ...review.files.flatMap((diff) => diff.items)])
  let list: ReturnType<typeof Virtual<Item | null>>
  let root: HTMLElement
  let find = $state<ReturnType<typeof Find>>()
  let finding = $state(false)
  let top = $state(0)
  let topCut = $state(false)
  let bottom = 0
  /** A file that was jumped to stays current even if the list ends before it can reach the top. */
  let jumpedFrom = -1
  const topItem = $derived(items[top])

  function onview(first: number, end: number, cut: boolean) {
    topCut = cut
    top = first
    bottom = end
    if (first !== jumpedFrom) {
      jumpedFrom = -1
      current = items[Math.max(first, 1)]?.diff
    }
    const unread = (margin: number) =>
      items
        .slice(Math.max(0, first - margin), end + margin)
        .flatMap((item) => (item?.kind === 'loading' && !item.diff.requested ? [item.diff] : []))
    const near = unread(6)
    if (!near.length) return
    // Each answer lays the whole list out again, so once the reader moves, short files come many at a time.
    const ahead = first > 0 ? unread(150).filter(({ file }) => file.added + file.removed < 200) : []
    void review.load([...new Set([...near, ...ahead])])
  }

  export async function show(diff: FileDiff | undefined) {
    if (!diff) return
    review.cursor = undefined
    await tick()
    await list.scrollTo(items.findIndex((item) => item?.diff === diff))
    jumpedFrom = top
    current = diff
  }

  const stepFile = (by: number) => current && show(review.files[review.files.indexOf(current) + by])

  /** The block that holds the cursor, or -1 once the reader has scrolled away from it. */
  const cursorIndex = () =>
    items.findIndex((item, index) => index >= top && index < bottom && item && item.key === review.cursor?.key)

  async function moveTo(index: number, row: number) {
    const item = items[index]
    if (!item) return
    review.cursor = { key: item.key, row }
    await tick()
    if (!root.querySelector('.cursor')) await list.scrollTo(index, 80)
    root.querySelector('.cursor')?.scrollIntoView({ block: 'nearest' })
  }

  /** Moves the cursor to the nearest row in one direction that is `wanted`, starting from what is in view. */
  function seek(by: 1 | -1, wanted: (block: Extract<Item, { kind: 'lines' }>, row: number) => boolean) {
    const at = cursorIndex()
    const start = at >= 0 ? at : items.findIndex((item, index) => index >= top && item?.diff === current)
    for (let index = start; index >= 0 && index < items.length; index += by) {
      const item = items[index]
      if (item?.kind === 'loading') return list.scrollTo(index, 80)
      if (item?.kind !== 'lines') continue
      let row = index === at && review.cursor ? review.cursor.row + by : by > 0 ? 0 : item.rows.length - 1
      for (; row >= 0 && row < item.rows.length; row += by) if (wanted(item, row)) return moveTo(index, row)
    }
  }

  function showLine(diff: FileDiff, line: DiffLine) {
    diff.folded = false
    for (const item of diff.items) {
      const row = item.kind === 'lines' ? item.rows.findIndex((lines) => lines.includes(line)) : -1
      if (row >= 0) return moveTo(items.indexOf(item), row)
    }
  }

  function stopFinding() {
    finding = false
    list.focus()
  }

  function startsChange({ rows }: Extract<Item, { kind: 'lines' }>, row: number) {
    const changed = (at: number) => rows[at]?.some((line) => line?.op !== ' ') ?? false
    return changed(row) && !changed(row - 1)
  }

  function atCursor() {
    const item = items[cursorIndex()]
    if (item?.kind !== 'lines' || !review.cursor) return
    return { ...item, line: item.rows[review.cursor.row]?.findLast(Boolean) }
  }

  async function comment() {
    if (!atCursor()) await seek(1, startsChange)
    const at = atCursor()
    if (at?.line) review.comments.edit(placeOf(at.diff.file.path, at.line))
  }

  function togglePick() {
    const at = atCursor()
    if (at?.hunk !== undefined) at.diff.toggleHunk(at.hunk)
    else current?.include(!current.included)
  }

  function toggleViewed() {
    const diff = atCursor()?.diff ?? current
    if (!diff) return
    review.toggleViewed(diff)
    return show(review.isViewed(diff) ? (review.files[review.files.indexOf(diff) + 1] ?? diff) : diff)
  }

  // Closing a comment box would leave the focus nowhere.
  $effect(() => {
    if (!review.comments.editing && document.activeElement === document.body) list.focus()
  })

  offer(() => [
    { title: t.find, shortcut: 'mod+f', icon: 'search', run: () => (finding ? find?.focus() : (finding = true)) },
    { title: t.nextFile, shortcut: ']', icon: 'file', run: () => stepFile(1) },
    { title: t.previousFile, shortcut: '[', icon: 'file', run: () => stepFile(-1) },
    { title: t.nextHunk, shortcut: 'n', icon: 'diff', run: () => seek(1, startsChange) },
    { title: t.previousHunk, shortcut: 'p', icon: 'diff', run: () => seek(-1, startsChange) },
    { title: t.nextLine, shortcut: 'j', icon: 'latest', run: () => seek(1, () => true) },
    { title: t.previousLine, shortcut: 'k', icon: 'send', run: () => seek(-1, () => true) },
    { title: t.commentHere, shortcut: 'c', icon: 'comment', run: comment },
    { title: t.markViewed, shortcut: 'v', icon: 'check', run: toggleViewed },
    review.landable && { title: t.togglePick, shortcut: 'x', icon: 'land', run: togglePick },
  ])
</script>

<div class="fill" bind:this={root}>
  {#if finding}<Find {review} onfound={showLine} onclose={stopFinding} bind:this={find} />{/if}
  <Virtual
    {items}
    key={(item) => item?.key ?? ''}
    estimate={(item) => (item ? estimate(item) : 60)}
    label={t.diff}
    {onview}
    bind:this={list}
  >
    {#snippet children(item)}
      {#if !item}
        <div class="head">{@render head()}</div>
      {:else if item.kind === 'header'}
        <div class="part"><FileHeader diff={item.diff} {review} /></div>
      {:else if item.kind === 'end'}
        <div class={['part end', { open: !item.diff.folded }]}></div>
      {:else}
        <div class="part body">
          {#if item.kind === 'lines'}
            <Lines {item} {review} />
          {:else if item.kind === 'gap'}
            <GapBar {item} {review} />
          {:else if item.kind === 'image'}
            <Images file={item.diff.file} {review} />
          {:else if item.kind === 'note'}
            <FileNote diff={item.diff} {review} />
          {:else}
            <div class="loading" style:height="{estimate(item)}px"></div>
          {/if}
        </div>
      {/if}
    {/snippet}
    {#snippet stuck()}
      {#if topItem && topItem.kind !== 'end' && (topItem.kind !== 'header' || (topCut && !topItem.diff.folded))}
        <div class="part stuck"><FileHeader diff={topItem.diff} {review} onfold={show} /></div>
      {/if}
    {/snippet}
  </Virtual>
</div>

<style>
  .head {
    padding: var(--s3);
  }
  .part {
    margin-inline: var(--s3);
  }
  .body {
    border-inline: var(--line);
  }
  .end {
    height: 13px;
  }
  .end.open {
    border-top: var(--line);
  }
  .loading {
    background: repeating-linear-gradient(var(--sunken) 0 12px, transparent 12px 20px) 112px 4px / 40% 100% no-repeat;
  }
  .stuck {
    --radius: 0;
    margin-top: -1px;
  }
</style>
