<!-- @component One line of code, with its colours, changed words and hidden characters. -->
<script lang="ts">
  import { hasHidden } from '../lib/hidden'
  import Exact from '../ui/Exact.svelte'
  import type { Span } from './spans'

  let { spans }: { spans: Span[] } = $props()
  const suspect = $derived(hasHidden(spans.map((span) => span.text).join('')))
</script>

{#each spans as { text, colour, marked }, index (index)}<span class={[colour, { marked }]}>
    {#if suspect}<Exact {text} />{:else}{text}{/if}
  </span>{/each}

<style>
  .marked {
    background: var(--mark);
  }
  .keyword {
    color: var(--code-keyword);
  }
  .string {
    color: var(--code-string);
  }
  .number {
    color: var(--code-number);
  }
  .name {
    color: var(--code-name);
  }
  .comment {
    color: var(--code-comment);
  }
</style>
