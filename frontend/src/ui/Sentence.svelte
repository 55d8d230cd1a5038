<!-- @component Something that the engine said: in the reader's language where that is known, with `commands` set as code. -->
<script lang="ts">
  import { forReader } from '../api/sentences.svelte'

  let { text }: { text: string } = $props()
  const parts = $derived(forReader(text).split(/`([^`\n]+)`/))
</script>

{#each parts as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
