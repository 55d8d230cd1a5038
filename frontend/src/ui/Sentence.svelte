<!-- @component Something that the engine said: in the reader's language where that is known, with `commands` set as code. -->
<script lang="ts">
  import { inChinese } from '../api/translate'
  import { appearance } from '../lib/appearance.svelte'

  let { text }: { text: string } = $props()

  // Only a plain word gets a capital, and not a name or a path.
  const capitalized = (words: string) =>
    words.replace(
      /^(?:the|no|it|its|this|that|a|an|task|you|your) /,
      (word) => word.charAt(0).toUpperCase() + word.slice(1),
    )
  const parts = $derived(capitalized(appearance.chinese ? inChinese(text) : text).split(/`([^`\n]+)`/))
</script>

{#each parts as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
