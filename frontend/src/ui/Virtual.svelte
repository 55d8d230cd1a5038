<!--
@component A list that renders only what is near the viewport. Items may have any height and may
change: what the reader is looking at stays where it is. WebKit has no scroll anchoring, so it is done here.
-->
<script lang="ts" generics="T extends object | null">
  import { onDestroy, tick, untrack, type Snippet } from 'svelte'
  import { Heights } from './heights'

  interface Props {
    items: readonly T[]
    key: (item: T) => unknown
    estimate: (item: T) => number
    label: string
    /** Starts at the end, and stays there as items arrive until the reader scrolls away. */
    following?: boolean
    /** Reports the first item in view, the end of what is rendered, and whether the first is partly scrolled away. */
    onview?: (first: number, end: number, cut: boolean) => void
    children: Snippet<[item: T, index: number]>
    /** Floats over the top of the list. */
    stuck?: Snippet
  }

  let { items, key, estimate, label, following = $bindable(), onview, children, stuck }: Props = $props()

  const overscan = 400
  const heights = untrack(() => new Heights(key, estimate))
  let viewport = $state<HTMLElement>()
  let content: HTMLElement
  let start = $state(0)
  let end = $state(0)
  let offset = $state(0)
  /** The item at the top of the viewport, and how far it is scrolled past. */
  let anchor = { key: undefined as unknown, index: 0, past: 0 }
  /** The last position that this component set or saw, which tells the reader's scrolling from its own. */
  let known = 0

  function anchorAt(top: number) {
    const index = heights.indexAt(top)
    anchor = { key: heights.keyAt(index), index, past: top - heights.top(index) }
  }

  const atEnd = () => !viewport || viewport.scrollHeight - viewport.scrollTop - viewport.clientHeight < 8

  function noteScroll() {
    if (!viewport || viewport.scrollTop === known) return
    if (following !== undefined && (atEnd() || viewport.scrollTop < known)) following = atEnd()
    anchorAt((known = viewport.scrollTop))
  }

  function layOut() {
    if (!viewport) return
    const index = heights.indexOf(anchor.key, anchor.index)
    const wanted = following ? heights.total : index < 0 ? known : heights.top(index) + anchor.past
    content.style.height = `${heights.total}px`
    if (Math.abs(viewport.scrollTop - wanted) >= 1) viewport.scrollTop = wanted
    known = viewport.scrollTop
    if (following || index < 0) anchorAt(known)
    else anchor.index = index
    start = heights.indexAt(known - overscan)
    end = heights.indexAt(known + viewport.clientHeight + overscan) + 1
    offset = heights.top(start)
    const first = heights.indexAt(known + 1)
    onview?.(first, end, known - heights.top(first) > 1)
  }

  const observer = new ResizeObserver(() => {
    noteScroll()
    measure()
  })
  onDestroy(() => observer.disconnect())

  function measure() {
    for (const element of content.querySelectorAll<HTMLElement>(':scope > div > [data-index]')) {
      heights.measure(Number(element.dataset.index), element.getBoundingClientRect().height)
    }
    layOut()
  }

  function observe(element: HTMLElement) {
    observer.observe(element)
    return () => observer.unobserve(element)
  }

  $effect.pre(() => {
    const current = items
    void viewport
    untrack(() => {
      noteScroll()
      // At the very top, what arrives above should come into view, except the older part of a log.
      if (known === 0 && following === undefined) anchor.key = undefined
      heights.place(current)
      layOut()
    })
  })

  /** Puts an item at the top, `margin` pixels down. */
  export async function scrollTo(index: number, margin = 0) {
    noteScroll()
    if (following) following = false
    anchor = { key: heights.keyAt(index), index, past: -margin }
    layOut()
    await tick()
  }

  /** Scrolls an item into view, unless it is there. */
  export async function reveal(index: number) {
    const height = viewport?.clientHeight ?? 0
    if (heights.top(index) < known) await scrollTo(index)
    else if (heights.top(index + 1) > known + height) {
      await scrollTo(index, height - (heights.top(index + 1) - heights.top(index)))
    }
  }

  /** Stops following, unless the end is still in view once the next change has been drawn. */
  export function hold() {
    if (!following) return
    following = false
    requestAnimationFrame(() => setTimeout(() => (following = atEnd())))
  }

  export function follow() {
    following = true
    layOut()
  }

  /** Lets the keys scroll the list, without drawing a ring round it. */
  export const focus = () => content.focus({ preventScroll: true })

  function onscroll() {
    noteScroll()
    layOut()
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
<div class="viewport" role="region" aria-label={label} tabindex="0" {onscroll} bind:this={viewport} {@attach observe}>
  {#if stuck}<div class="stuck">{@render stuck()}</div>{/if}
  <div class="content" tabindex="-1" bind:this={content}>
    <div style:padding-top="{offset}px">
      {#each items.slice(start, end) as item, index (key(item))}
        <div class="cell" data-index={start + index} {@attach observe}>{@render children(item, start + index)}</div>
      {/each}
    </div>
  </div>
</div>

<style>
  .viewport {
    flex: 1;
    min-height: 0;
    overflow: hidden auto;
    overflow-anchor: none;
    contain: strict;
  }
  .viewport:focus-visible {
    outline-width: 1px;
  }
  .stuck {
    position: sticky;
    top: 0;
    z-index: 2;
    display: flow-root;
    height: 0;
  }
  .content {
    overflow: clip;
  }
  .cell {
    display: flow-root;
  }
</style>
