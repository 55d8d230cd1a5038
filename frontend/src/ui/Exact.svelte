<!-- @component Text exactly as it is: each hidden or bidirectional character is drawn as its name. -->
<script lang="ts">
  import { reveal } from '../lib/hidden'
  import { common } from '../lib/strings'

  let { text }: { text: string } = $props()
</script>

{#each reveal(text) as piece, index (index)}{#if piece.hidden}<span
      class="hidden-character"
      title={common.hiddenCharacter}
    >
      {piece.text}
    </span>{:else}{piece.text}{/if}{/each}

<style>
  span {
    margin: 0 1px;
    padding: 0 2px;
    border: 1px solid var(--warn);
    border-radius: 3px;
    background: var(--warn-soft);
    color: var(--warn);
    font: 10px var(--mono);
    white-space: nowrap;
  }
</style>
