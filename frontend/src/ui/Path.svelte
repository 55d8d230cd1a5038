<!-- @component A file's path on one line. Short of room, it loses its start and keeps the name. -->
<script lang="ts">
  import Exact from './Exact.svelte'

  /** `from` is where a renamed file was. */
  let { path, from }: { path: string; from?: string } = $props()

  const cut = $derived(path.lastIndexOf('/') + 1)
  const folder = $derived((from && from !== path ? `${from} → ` : '') + path.slice(0, cut))
</script>

<span class="path" title={folder + path.slice(cut)}>
  <bdi dir="ltr"><span class="folder muted"><Exact text={folder} /></span><Exact text={path.slice(cut)} /></bdi>
</span>

<style>
  /* What does not fit runs out to the left, and fades in the padding. */
  .path {
    display: flex;
    justify-content: flex-end;
    max-width: max-content;
    margin-left: calc(-1 * var(--s2));
    padding-left: var(--s2);
    overflow: hidden;
    mask-image: linear-gradient(to right, transparent, black var(--s2));
  }
  bdi {
    flex: none;
    white-space: pre;
  }
  .folder {
    font-weight: 400;
  }
</style>
