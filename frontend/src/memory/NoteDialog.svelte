<!-- @component Writes a new note, or with `note` changes one. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import type { Note } from '../api/types'
  import Dialog from '../ui/Dialog.svelte'
  import Field from '../ui/Field.svelte'
  import { t } from './strings'

  interface Props {
    note?: Note
    /** The names that a new note may not take. */
    taken: string[]
    action: string
    onsave: (name: string, text: string) => Promise<unknown>
    onclose: () => void
  }

  let { note, taken, action, onsave, onclose }: Props = $props()
  let name = $state(untrack(() => note?.name ?? ''))
  let text = $state(untrack(() => note?.text ?? ''))
  const clashes = $derived(!note && taken.includes(name.trim().toLowerCase().replaceAll(/\s+/g, '-')))
</script>

<Dialog
  title={note ? t.editNote(note.name) : t.newNote}
  {action}
  disabled={!name.trim() || !text.trim() || clashes}
  onsubmit={() => onsave(name, text)}
  {onclose}
>
  {#if !note}
    <Field label={t.name} hint={clashes ? t.nameTaken : undefined}>
      <input class="input" spellcheck="false" placeholder="release-steps" bind:value={name} />
    </Field>
  {/if}
  <Field label={t.text} hint={t.textHint}><textarea class="input" rows="8" bind:value={text}></textarea></Field>
</Dialog>
