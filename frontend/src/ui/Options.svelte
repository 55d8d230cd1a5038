<!-- @component The list box of a Choice. Its text field keeps the focus, and names `{id}-{index}` as its active descendant. -->
<script lang="ts" generics="T">
  import type { Snippet } from 'svelte'
  import type { Choice } from './choice.svelte'

  interface Props {
    id: string
    label: string
    entries: T[]
    choice: Choice<T>
    children: Snippet<[T]>
  }

  let { id, label, entries, choice, children }: Props = $props()

  $effect(() => document.getElementById(`${id}-${choice.index}`)?.scrollIntoView({ block: 'nearest' }))
</script>

<div {id} role="listbox" aria-label={label} tabindex="-1">
  {#each entries as entry, index (index)}
    <button
      id="{id}-{index}"
      class="item"
      type="button"
      role="option"
      tabindex="-1"
      aria-selected={index === choice.index}
      onpointermove={() => (choice.index = index)}
      onmousedown={(event) => event.preventDefault()}
      onclick={() => {
        choice.index = index
        choice.accept()
      }}
    >
      {@render children(entry)}
    </button>
  {/each}
</div>

<style>
  div {
    max-height: min(372px, 50vh);
    padding: 6px;
    overflow-y: auto;
    scroll-padding: 6px;
  }
  button {
    height: 34px;
  }
</style>
