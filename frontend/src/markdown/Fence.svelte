<script lang="ts">
  import Code from '../syntax/Code.svelte'
  import { colour, languageOf } from '../syntax/colour.svelte'

  let { text, label = '' }: { text: string; label?: string } = $props()
  const lines = $derived(text.split('\n'))
  const coloured = $derived(colour(lines, languageOf(label)))
</script>

<div class="fence output mono">
  {#each lines as line, index (index)}
    <pre><Code spans={coloured?.[index] ?? [{ text: line }]} /></pre>
  {/each}
</div>

<style>
  .fence {
    max-height: none;
  }
  pre {
    min-height: 1lh;
  }
</style>
