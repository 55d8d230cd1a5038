<!-- @component A QR code from its rows, black on white in either theme. -->
<script lang="ts">
  import { t } from './strings'

  let { rows }: { rows: string[] } = $props()

  const margin = 4
  const side = $derived(rows.length + 2 * margin)
  const path = $derived(
    rows
      .flatMap((row, y) => [...row.matchAll(/1+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`))
      .join(''),
  )
</script>

<svg role="img" aria-label={t.code} viewBox="{-margin} {-margin} {side} {side}" shape-rendering="crispEdges">
  <path d={path} />
</svg>

<style>
  svg {
    width: 280px;
    height: 280px;
    border: var(--line);
    border-radius: var(--radius);
    background: white;
    fill: black;
  }
</style>
