<!-- @component A button. When `onclick` gives a promise, it ignores clicks until that settles, and shows why if it fails. -->
<script lang="ts">
  import type { HTMLButtonAttributes } from 'svelte/elements'
  import { shortcutLabel } from '../lib/keys'
  import { attempt } from '../lib/toasts.svelte'
  import Icon from './Icon.svelte'
  import type { IconName } from './icons'

  interface Props extends Omit<HTMLButtonAttributes, 'onclick'> {
    kind?: 'primary' | 'plain' | 'quiet' | 'danger'
    icon?: IconName
    /** Names a button that shows only an icon. */
    label?: string
    shortcut?: string
    busy?: boolean
    onclick?: () => unknown
  }

  let { kind = 'plain', icon, label, shortcut, busy, onclick, children, ...rest }: Props = $props()
  let pending = $state(false)

  async function click(event: MouseEvent) {
    if (pending || busy) return event.preventDefault()
    if (!onclick) return
    pending = true
    await attempt(onclick)
    pending = false
  }
</script>

<button
  type="button"
  class={[kind, { square: !children }]}
  aria-label={label}
  aria-busy={pending || busy}
  title={label}
  onclick={click}
  {...rest}
>
  {#if icon}<Icon name={pending || busy ? 'spinner' : icon} size={children ? 14 : 16} />{/if}
  {@render children?.()}
  {#if shortcut}<kbd aria-hidden="true">{shortcutLabel(shortcut)}</kbd>{/if}
</button>

<style>
  button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    height: var(--control);
    padding: 0 10px;
    border: 1px solid transparent;
    border-radius: var(--radius);
    font-weight: 500;
    white-space: nowrap;
  }
  button:focus-visible {
    outline-offset: 1px;
  }
  .square {
    width: var(--control);
    padding: 0;
  }
  .plain,
  .danger {
    border-color: var(--border-strong);
    background: var(--raised);
  }
  .danger {
    color: var(--bad);
  }
  .quiet {
    color: var(--muted);
    font-weight: 400;
  }
  button:hover:enabled,
  .quiet[aria-expanded='true'],
  .quiet[aria-pressed='true'] {
    background: var(--hover);
  }
  .quiet:hover:enabled {
    color: var(--text);
  }
  .primary,
  .primary:hover:enabled {
    background: var(--accent);
    color: var(--on-accent);
  }
  .primary:hover:enabled {
    filter: brightness(0.93);
  }
  .primary kbd {
    color: inherit;
  }
  button:disabled {
    opacity: 0.45;
  }
  button[aria-busy='true'] {
    cursor: progress;
  }
</style>
