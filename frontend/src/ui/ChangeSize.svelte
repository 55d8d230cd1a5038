<script lang="ts">
  let { added, removed }: { added: number; removed: number } = $props()
</script>

<span class="figure small">
  {#if added}<span class="good">+{added.toLocaleString('en')}</span>{/if}
  {#if removed}<span class="bad">−{removed.toLocaleString('en')}</span>{/if}
</span>
