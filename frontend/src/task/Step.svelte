<!-- @component One line of the timeline that unfolds to its output. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import Exact from '../ui/Exact.svelte'
  import Icon from '../ui/Icon.svelte'
  import type { IconName } from '../ui/icons'
  import { plainOutput } from './entries'
  import { t } from './strings'

  interface Props {
    icon: IconName
    tone?: string
    label?: string
    /** What was done. The line shows as much as fits, and all of it once unfolded. */
    subject?: string
    output?: string
    open: boolean
    ontoggle: () => void
    children?: Snippet
  }

  let { icon, tone = 'muted', label, subject = '', output, open, ontoggle, children }: Props = $props()
</script>

<button class={['item', { open }]} aria-expanded={open} onclick={ontoggle}>
  <Icon name={icon} size={14} {tone} />
  {#if label}<span class="label">{label}</span>{/if}
  <code class={['grow muted', open ? 'prose' : 'clip']}><Exact text={open ? subject : subject.slice(0, 240)} /></code>
  {@render children?.()}
  <span class="chevron"><Icon name={open ? 'down' : 'right'} size={12} tone="muted" /></span>
</button>
{#if open && output !== undefined}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
  <pre class="output" tabindex="0">{plainOutput(output) || t.noOutput}</pre>
{/if}

<style>
  button {
    min-height: 28px;
    padding-block: var(--s1);
  }
  .label {
    flex: none;
  }
  .chevron {
    display: flex;
    opacity: 0;
  }
  :is(button:hover, button:focus-visible, .open) .chevron {
    opacity: 1;
  }
  pre {
    margin: 2px var(--s2) var(--s2) 30px;
  }
</style>
