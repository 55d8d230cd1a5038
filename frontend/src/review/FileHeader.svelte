<script lang="ts">
  import { translate } from '../lib/i18n'
  import Button from '../ui/Button.svelte'
  import ChangeSize from '../ui/ChangeSize.svelte'
  import Path from '../ui/Path.svelte'
  import type { FileDiff } from './file.svelte'
  import type { Review } from './review.svelte'
  import { roleNames, statusNames, t } from './strings'

  /** `onfold` runs once the file has been folded or unfolded. */
  let { diff, review, onfold }: { diff: FileDiff; review: Review; onfold?: (diff: FileDiff) => void } = $props()

  const { file } = $derived(diff)
  const modeChanged = $derived(file.status !== 'added' && file.status !== 'deleted' && file.old_mode !== file.new_mode)

  function fold() {
    diff.folded = !diff.folded
    onfold?.(diff)
  }

  function toggleViewed() {
    review.toggleViewed(diff)
    onfold?.(diff)
  }
</script>

<div class={['header row', { folded: diff.folded }]}>
  <Button kind="quiet" icon={diff.folded ? 'right' : 'down'} label={t.fold(file.path)} onclick={fold} />
  <h2><Path path={file.path} from={file.old_path} /></h2>
  <ChangeSize added={file.added} removed={file.removed} />
  {#if file.status !== 'modified'}<span class="badge">{statusNames[file.status]}</span>{/if}
  {#if file.role in roleNames}
    <span class={['badge', { warn: file.role !== 'lock' }]}>{translate(roleNames, file.role)}</span>
  {/if}
  {#if file.new_mode === '120000'}<span class="badge warn">{t.symlink}</span>{/if}
  {#if modeChanged}<span class="badge warn">{file.old_mode} → {file.new_mode}</span>{/if}
  {#if !diff.included}<span class="badge">{t.leftOut}</span>{/if}
  <label class="row small muted">
    <input type="checkbox" checked={review.isViewed(diff)} onchange={toggleViewed} />
    {t.viewed}
  </label>
</div>

<style>
  .header {
    height: 38px;
    padding: 0 var(--s3) 0 var(--s1);
    border: var(--line);
    border-radius: var(--radius) var(--radius) 0 0;
    background: var(--raised);
  }
  .folded {
    border-radius: var(--radius);
  }
  h2 {
    min-width: 0;
    margin-left: calc(-1 * var(--s1));
    font-size: var(--text-md);
    font-weight: 500;
  }
  label {
    flex: none;
    gap: 6px;
    height: 100%;
    margin-left: auto;
    cursor: pointer;
  }
</style>
