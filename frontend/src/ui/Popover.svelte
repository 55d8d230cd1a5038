<!-- @component A button that opens a panel beneath it. Arrow keys move among the panel's `.item` buttons. -->
<script lang="ts">
  import type { ComponentProps, Snippet } from 'svelte'
  import { onKeys } from '../lib/keys'
  import Button from './Button.svelte'

  interface Props extends Pick<ComponentProps<typeof Button>, 'kind' | 'icon' | 'label' | 'title'> {
    align?: 'left' | 'right'
    trigger?: Snippet
    children: Snippet<[close: () => void]>
  }

  let { align = 'left', kind = 'quiet', trigger, children, ...button }: Props = $props()
  let open = $state(false)
  let root: HTMLElement

  function close() {
    open = false
    root.querySelector('button')?.focus()
  }

  function closeFromOutside({ target }: Event) {
    if (open && target instanceof Node && !root.contains(target)) open = false
  }

  function step(by: number) {
    const items = [...root.querySelectorAll<HTMLElement>('.item:enabled')]
    const at = items.findIndex((item) => item === document.activeElement)
    items.at((at + by) % items.length)?.focus()
  }

  const keys = onKeys({ escape: close, arrowdown: () => step(1), arrowup: () => step(-1) })
  /** A long name beside the button may have pushed it towards the window's edge. */
  function keepInView(panel: HTMLElement) {
    panel.style.translate = `${Math.min(0, innerWidth - 16 - panel.getBoundingClientRect().right)}px`
  }

  const focusFirst = (panel: HTMLElement) => panel.querySelector<HTMLElement>('input, button:enabled')?.focus()
</script>

<svelte:document onpointerdown={closeFromOutside} onfocusin={closeFromOutside} />

<div class="anchor" role="presentation" onkeydown={open ? keys : undefined} bind:this={root}>
  <Button {kind} {...button} aria-expanded={open} onclick={() => (open = !open)} children={trigger} />
  {#if open}
    <div class="panel floating {align}" {@attach keepInView} {@attach focusFirst}>{@render children(close)}</div>
  {/if}
</div>

<style>
  .anchor {
    position: relative;
    display: flex;
    flex: none;
  }
  .panel {
    position: absolute;
    top: calc(100% + var(--s1));
    z-index: 10;
    width: max-content;
    min-width: 200px;
    max-width: min(640px, 64vw);
    max-height: 52vh;
    padding: var(--s1);
    overflow-y: auto;
    font-size: var(--text-md);
  }
  .right {
    right: 0;
  }
</style>
