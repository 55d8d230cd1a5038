<!-- @component A share from 0 to 1 as a thin bar. The figure belongs in text beside it. -->
<script lang="ts">
  let { share, tone = 'accent', width = 56 }: { share: number; tone?: string; width?: number } = $props()
</script>

<span class="track {tone}" style:width="{width}px" aria-hidden="true">
  <span style:width="{Math.min(1, Math.max(0, share)) * 100}%"></span>
</span>

<style>
  span {
    display: block;
    flex: none;
    height: 4px;
    border-radius: 2px;
    background: currentColor;
  }
  .track {
    background: var(--border);
  }
</style>
