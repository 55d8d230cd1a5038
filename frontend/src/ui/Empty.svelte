<!-- @component Fills a space that has nothing to show, and says why. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import Icon from './Icon.svelte'
  import type { IconName } from './icons'
  import Sentence from './Sentence.svelte'

  let { icon, title, text, children }: { icon: IconName; title: string; text?: string; children?: Snippet } = $props()
</script>

<div class="empty stack">
  <span class="muted"><Icon name={icon} size={20} /></span>
  <div class="stack tight">
    <h2>{title}</h2>
    {#if text}<p class="muted prose"><Sentence {text} /></p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .empty {
    align-items: center;
    max-width: 460px;
    margin: auto;
    padding: var(--s7) var(--s4);
    text-align: center;
  }
  span {
    display: flex;
    padding: 10px;
    border: var(--line);
    border-radius: var(--radius-lg);
    background: var(--sunken);
  }
</style>
