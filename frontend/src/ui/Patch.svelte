<!-- @component Text exactly as it is, in a box that scrolls. With `diff`, lines are tinted as in a unified diff. -->
<script lang="ts">
  import Exact from './Exact.svelte'

  let { text, diff = false }: { text: string; diff?: boolean } = $props()

  const tints: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' }
  const tintOf = (line: string, index: number) =>
    index < 2 && /^(---|\+\+\+) /.test(line) ? 'muted' : tints[line.charAt(0)]
  const lines = $derived(diff ? text.replace(/\n$/, '').split('\n') : [text])
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
<div class="output" tabindex="0">
  {#each lines as line, index (index)}
    <pre class={[diff && tintOf(line, index)]}><Exact text={line} /></pre>
  {/each}
</div>

<style>
  .output {
    max-height: 32vh;
    padding-inline: 0;
    overflow-y: auto;
  }
  pre {
    min-height: 20px;
    padding-inline: var(--s3);
    line-height: 20px;
  }
  .added {
    background: var(--good-soft);
  }
  .removed {
    background: var(--bad-soft);
  }
</style>
