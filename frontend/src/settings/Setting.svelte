<!-- @component One row of settings. Its control saves through `save`, and the row says how that went. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { messageOf } from '../lib/toasts.svelte'
  import Icon from '../ui/Icon.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { t } from './strings'

  interface Props {
    label: string
    hint?: string
    /** Lines the label up with the top of a tall control, and gives the control more room. */
    tall?: boolean
    children: Snippet<[save: (saving: Promise<unknown>) => Promise<boolean>]>
  }

  let { label, hint, tall, children }: Props = $props()
  let saved = $state(false)
  let error = $state('')

  async function save(saving: Promise<unknown>) {
    saved = false
    error = await saving.then(() => '', messageOf)
    return (saved = !error)
  }
</script>

<div class={['setting', { tall }]} role="group" aria-label={label}>
  <div>
    <div class="row">
      <strong>{label}</strong>
      <span class="row small good" role="status">
        {#if saved}<Icon name="check" size={12} /><span class="unseen">{t.saved}</span>{/if}
      </span>
    </div>
    {#if hint}<p class="small muted">{hint}</p>{/if}
  </div>
  {@render children(save)}
  {#if error}<p class="error small bad prose" role="alert"><Sentence text={error} /></p>{/if}
</div>

<style>
  .setting {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: center;
    gap: var(--s2) var(--s5);
  }
  .tall {
    grid-template-columns: minmax(0, 1fr) minmax(0, 1.7fr);
    align-items: start;
  }
  .tall > div:first-child {
    padding-top: var(--s1);
  }
  strong {
    font-weight: 500;
  }
  .error {
    grid-column: 1 / -1;
  }
</style>
