<!-- @component A borderless text area that grows with its text. -->
<script lang="ts">
  import type { HTMLTextareaAttributes } from 'svelte/elements'

  interface Props extends HTMLTextareaAttributes {
    value: string
    element?: HTMLTextAreaElement
  }

  let { value = $bindable(), element = $bindable(), rows = 1, ...rest }: Props = $props()

  $effect(() => {
    void value
    if (!element) return
    element.style.height = 'auto'
    element.style.height = `${element.scrollHeight}px`
  })
</script>

<textarea class="bare" {rows} {...rest} bind:value bind:this={element}></textarea>

<style>
  textarea {
    display: block;
    max-height: 36vh;
  }
</style>
