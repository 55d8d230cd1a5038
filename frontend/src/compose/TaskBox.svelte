<!-- @component The one box. Enter sends, unless it confirms an input method or a file's name. -->
<script lang="ts">
  import { tick, type Snippet } from 'svelte'
  import { call } from '../api/call'
  import { autofocus, onKeys } from '../lib/keys'
  import { go } from '../lib/place.svelte'
  import { pause, Resource } from '../lib/resource.svelte'
  import { attempt } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import { Choice } from '../ui/choice.svelte'
  import Icon from '../ui/Icon.svelte'
  import Options from '../ui/Options.svelte'
  import Path from '../ui/Path.svelte'
  import TextArea from '../ui/TextArea.svelte'
  import { acceptedImages, attach, clearDraft, draft, submission } from './draft.svelte'
  import { mentionAt } from './mention'
  import { t } from './strings'
  import TaskOptions from './TaskOptions.svelte'

  /** `onrefusal` gets why a task did not start, and nothing as the next try begins. */
  let { onrefusal, children }: { onrefusal: (error?: unknown) => void; children: Snippet } = $props()

  let box = $state<HTMLTextAreaElement>()
  let chooser: HTMLInputElement
  /** Where @ completion looks, or -1 for nowhere. */
  let caret = $state(-1)
  let busy = $state(false)

  const empty = $derived(!draft.text.value.trim())
  const mention = $derived(caret < 0 ? undefined : mentionAt(draft.text.value, caret))
  const found = new Resource((signal) => {
    const request = mention && draft.repo.value && { repo: draft.repo.value, query: mention.query }
    return request ? pause(40, signal).then(() => call('files', request, signal)) : undefined
  })
  const files = $derived(
    (mention && found.value?.filter((path) => path.toLowerCase().includes(mention.query.toLowerCase()))) || [],
  )

  const choice = new Choice(
    () => files,
    async (path) => {
      const before = `${draft.text.value.slice(0, mention?.start)}@${path} `
      draft.text.value = before + draft.text.value.slice(caret)
      caret = -1
      await tick()
      box?.setSelectionRange(before.length, before.length)
    },
  )

  async function send() {
    if (empty || busy) return
    if (!draft.repo.value) return onrefusal(t.needRepo)
    busy = true
    onrefusal()
    try {
      const { id } = await call('submit', submission())
      clearDraft()
      go('task', id, 'timeline')
    } catch (error) {
      onrefusal(error)
    }
    busy = false
  }

  function take(event: Event, dropped?: FileList | null) {
    if (!dropped?.length) return
    event.preventDefault()
    void attempt(() => attach([...dropped]))
  }

  function track() {
    caret = box?.selectionStart ?? -1
    choice.index = 0
  }

  export const focus = () => box?.focus()
</script>

<div
  class="well"
  role="presentation"
  ondragover={(event) => event.preventDefault()}
  ondrop={(event) => take(event, event.dataTransfer?.files)}
>
  <div class="text">
    <TextArea
      rows={4}
      aria-label={t.task}
      aria-autocomplete="list"
      aria-controls={files.length ? 'files' : undefined}
      aria-activedescendant={files.length ? `files-${choice.index}` : undefined}
      placeholder={t.placeholder}
      readonly={busy}
      bind:value={draft.text.value}
      bind:element={box}
      oninput={track}
      onclick={track}
      onblur={() => (caret = -1)}
      onpaste={(event) => event.clipboardData?.getData('text/plain') || take(event, event.clipboardData?.files)}
      onkeydown={onKeys(
        files.length
          ? { ...choice.keys, tab: choice.accept, escape: () => (caret = -1) }
          : { enter: send, 'mod+enter': send },
      )}
      {@attach autofocus}
    />
    {#if files.length}
      <div class="files floating">
        <Options id="files" label={t.files} entries={files} {choice}>
          {#snippet children(path)}<Icon name="file" size={14} tone="muted" /><Path {path} />{/snippet}
        </Options>
      </div>
    {/if}
  </div>

  {#if draft.images.value.length}
    <ul class="images row wrap">
      {#each draft.images.value as url, index (index)}
        <li>
          <img src={url} alt={t.image(index + 1)} />
          <Button
            icon="close"
            label={t.removeImage(index + 1)}
            onclick={() => (draft.images.value = draft.images.value.toSpliced(index, 1))}
          />
        </li>
      {/each}
    </ul>
  {/if}

  <div class="tools row">
    {@render children()}
    <TaskOptions />
    <input
      type="file"
      hidden
      multiple
      accept={acceptedImages}
      bind:this={chooser}
      onchange={(event) => (take(event, chooser.files), (chooser.value = ''))}
    />
    <Button kind="quiet" icon="image" label={t.attach} onclick={() => chooser.click()} />
    <Button kind="primary" shortcut="enter" disabled={empty} {busy} onclick={send}>{t.send}</Button>
  </div>
</div>

<style>
  .text {
    position: relative;
    padding: 14px var(--s4) var(--s1);
    font-size: var(--text-lg);
    line-height: 22px;
  }
  .files {
    position: absolute;
    top: 100%;
    z-index: 10;
    width: min(460px, 90%);
    font-size: var(--text-md);
  }
  .images {
    padding: var(--s1) var(--s4);
  }
  li {
    --control: 24px;
    position: relative;
  }
  li :global(button) {
    position: absolute;
    top: -6px;
    right: -6px;
    border-radius: 50%;
  }
  img {
    display: block;
    width: 72px;
    height: 56px;
    border: var(--line);
    border-radius: var(--radius);
    object-fit: cover;
  }
  .tools {
    gap: var(--s1);
    padding: var(--s2) var(--s2) var(--s2) 6px;
  }
</style>
