<script lang="ts">
  import type { Snippet } from 'svelte'

  let { title, children }: { title: string; children: Snippet } = $props()
</script>

<section class="stack">
  <h2>{title}</h2>
  <div class="card rows">{@render children()}</div>
</section>
