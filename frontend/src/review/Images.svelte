<!-- @component A changed picture, before and after. An SVG inside an img element runs no script and fetches nothing. -->
<script lang="ts">
  import type { File } from '../api/types'
  import { bytes } from '../lib/format'
  import { messageOf } from '../lib/toasts.svelte'
  import Pending from '../ui/Pending.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  let { file, review }: { file: File; review: Review } = $props()

  // A browser tells raster formats apart by their content.
  const type = $derived(/\.svg$/i.test(file.path) ? 'image/svg+xml' : 'image/png')
  let sizes = $state<Record<string, string>>({})

  function noteSize(blob: string, { currentTarget: image }: Event) {
    if (image instanceof HTMLImageElement) sizes[blob] = `${image.naturalWidth} × ${image.naturalHeight} · `
  }
</script>

{#snippet side(title: string, tone: string, blob = '')}
  <figure class="stack tight">
    {#await review.blob(blob)}
      <Pending />
    {:then content}
      <div>
        <img src="data:{type};base64,{content}" alt="{title}: {file.path}" onload={(event) => noteSize(blob, event)} />
      </div>
      <figcaption class="row small muted">
        <span class="badge {tone}">{title}</span>{sizes[blob]}{bytes(
          Math.floor(content.replace(/=+$/, '').length * 0.75),
        )}
      </figcaption>
    {:catch error}
      <figcaption class="row small muted">
        <span class="badge {tone}">{title}</span><Sentence text={messageOf(error)} />
      </figcaption>
    {/await}
  </figure>
{/snippet}

<div class="images">
  {#if file.status !== 'added'}{@render side(t.before, 'bad', file.old_blob)}{/if}
  {#if file.status !== 'deleted'}{@render side(t.after, 'good', file.new_blob)}{/if}
</div>

<style>
  .images {
    display: flex;
    justify-content: center;
    gap: var(--s5);
    min-height: 220px;
    padding: var(--s4);
    background: var(--sunken);
  }
  figure {
    align-items: center;
    gap: var(--s2);
  }
  figure div {
    display: grid;
    flex: 1;
    place-items: center;
  }
  img {
    max-width: 100%;
    max-height: 320px;
    border: var(--line);
    background: repeating-conic-gradient(var(--selected) 0 25%, var(--surface) 0 50%) 0 0 / 16px 16px;
  }
</style>
