<!-- @component A label and a hint round one input. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  let { label, hint, children }: { label: string; hint?: string; children: Snippet } = $props()
</script>

<div class="stack tight grow">
  <label class="stack tight">
    <span>{label}</span>
    {@render children()}
  </label>
  {#if hint}<p class="muted small">{hint}</p>{/if}
</div>

<style>
  span {
    font-weight: 500;
  }
</style>
