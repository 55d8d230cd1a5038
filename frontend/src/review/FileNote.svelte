<!-- @component Says why a file has no lines to show. -->
<script lang="ts">
  import { common } from '../lib/strings'
  import Button from '../ui/Button.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import type { FileDiff } from './file.svelte'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  let { diff, review }: { diff: FileDiff; review: Review } = $props()

  const note = $derived.by(() => {
    if (diff.file.old_blob === diff.file.new_blob) return t.sameContent
    if (diff.file.binary) return t.binary
    return diff.content?.too_large ? t.tooLarge : t.emptyFile
  })
</script>

<div class="row muted">
  {#if diff.error}
    <span class="bad"><Sentence text={diff.error} /></span>
    <Button onclick={() => review.load([diff])}>{common.retry}</Button>
  {:else}
    {note}
  {/if}
</div>

<style>
  div {
    justify-content: center;
    min-height: 52px;
    padding-inline: var(--s4);
  }
</style>
