<!-- @component A few named figures, each with its share as a bar. -->
<script lang="ts">
  import Meter from '../ui/Meter.svelte'

  let { title, lines }: { title: string; lines: { name: string; share: number; figure: string }[] } = $props()
</script>

{#if lines.length}
  <section class="card padded stack">
    <h2>{title}</h2>
    {#each lines.toSorted((a, b) => b.share - a.share) as { name, share, figure }, index (index)}
      <div class="row">
        <span class="grow clip">{name}</span><Meter {share} width={88} /><span class="figure">{figure}</span>
      </div>
    {/each}
  </section>
{/if}

<style>
  .figure {
    min-width: 60px;
    text-align: right;
  }
</style>
