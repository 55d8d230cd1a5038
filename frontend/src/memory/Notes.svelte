<!-- @component A repository's notes and proposals. They are shown as plain text, since Markdown could hide words. -->
<script lang="ts">
  import { call } from '../api/call'
  import type { Note } from '../api/types'
  import { when } from '../lib/format'
  import { Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import Button from '../ui/Button.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Exact from '../ui/Exact.svelte'
  import Notice from '../ui/Notice.svelte'
  import Pending from '../ui/Pending.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import NoteDialog from './NoteDialog.svelte'
  import { t } from './strings'

  type Change = 'save_note' | 'delete_note' | 'accept_note' | 'reject_note'

  let { repo }: { repo: string } = $props()

  const memory = new Resource((signal) => call('memory', { repo }, signal))
  const notes = $derived(memory.value?.notes ?? [])
  const proposals = $derived(memory.value?.proposals ?? [])
  let editing = $state.raw<{ op: Change; note?: Note }>()
  let removing = $state<string>()
  let disabled = $state(false)

  async function change(op: Change, name: string, text?: string) {
    memory.put(await call(op, { repo, name, text }))
    // The next proposal slides into this place, and a double click must not settle it unread.
    disabled = true
    setTimeout(() => (disabled = false), 350)
  }
</script>

<svelte:window onfocus={memory.reload} />

{#if memory.value?.fault}
  <Notice tone="warn"><Sentence text={memory.value.fault} /></Notice>
{/if}

{#if proposals.length}
  <section class="stack" aria-label={t.proposals}>
    <div>
      <h2>{t.proposals}</h2>
      <p class="muted">{t.proposalsHint}</p>
    </div>
    <ul class="card rows">
      {#each proposals as note (note.name)}
        {const replaced = $derived(notes.find(({ name }) => name === note.name))}
        <li class="stack tight">
          <div class="row">
            <code>{note.name}</code>
            <span class="grow clip small muted">{note.by} · {when(note.changed)}</span>
            <Button kind="quiet" {disabled} onclick={() => change('reject_note', note.name)}>{t.reject}</Button>
            <Button kind="quiet" onclick={() => (editing = { op: 'accept_note', note })}>{common.edit}</Button>
            <Button icon="check" {disabled} onclick={() => change('accept_note', note.name, note.text)}>
              {t.accept}
            </Button>
          </div>
          <p class="prose"><Exact text={note.text} /></p>
          {#if replaced}
            <div class="replaced small muted">
              <strong>{t.replaces}</strong>
              <p class="prose">{replaced.text}</p>
            </div>
          {/if}
        </li>
      {/each}
    </ul>
  </section>
{/if}

<section class="stack" aria-label={t.notes}>
  <div class="row">
    <div class="grow">
      <h2>{t.notes}</h2>
      <p class="muted">{t.notesHint}</p>
    </div>
    <Button icon="plus" onclick={() => (editing = { op: 'save_note' })}>{common.add}</Button>
  </div>
  {#if memory.value}
    <ul class="card rows">
      {#each notes as note (note.name)}
        <li class="stack tight">
          <div class="row">
            <code>{note.name}</code>
            <span class="grow clip small muted">{when(note.changed)}</span>
            <Button kind="quiet" onclick={() => (editing = { op: 'save_note', note })}>{common.edit}</Button>
            <Button kind="quiet" icon="trash" label={t.removeNote(note.name)} onclick={() => (removing = note.name)} />
          </div>
          <p class="prose">{note.text}</p>
        </li>
      {:else}
        <li class="muted">{t.noNotes}</li>
      {/each}
    </ul>
  {:else}
    <Pending error={memory.error} retry={memory.reload} />
  {/if}
</section>

{#if editing}
  {const { op, note } = $derived(editing)}
  <NoteDialog
    {note}
    taken={notes.map(({ name }) => name)}
    action={op === 'accept_note' ? t.accept : common.save}
    onsave={(name, text) => change(op, name, text)}
    onclose={() => (editing = undefined)}
  />
{:else if removing}
  {const name = $derived(removing)}
  <Dialog
    title={t.removeNote(name)}
    action={common.remove}
    danger
    onsubmit={() => change('delete_note', name)}
    onclose={() => (removing = undefined)}
  >
    <p class="muted">{t.removeHint}</p>
  </Dialog>
{/if}

<style>
  .replaced {
    margin-top: var(--s1);
    padding-left: var(--s3);
    border-left: var(--line);
  }
</style>
