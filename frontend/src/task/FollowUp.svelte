<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '../api/call'
  import type { Task } from '../api/types'
  import { offer } from '../lib/commands.svelte'
  import { onKeys } from '../lib/keys'
  import { Stored } from '../lib/stored.svelte'
  import { attempt } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import TextArea from '../ui/TextArea.svelte'
  import type { LiveTask } from './live.svelte'
  import { isLive } from './states'
  import { t } from './strings'

  let { task, live }: { task: Task; live: LiveTask } = $props()

  const draft = new Stored(`reply/${untrack(() => task.id)}`, '')
  const empty = $derived(!draft.value.trim())
  let box = $state<HTMLTextAreaElement>()
  let busy = $state(false)

  async function send() {
    if (empty || busy) return
    const text = draft.value
    busy = true
    await attempt(async () => {
      await live.after(call('reply', { id: task.id, text }))
      draft.value = draft.value.replace(text, '')
    })
    busy = false
  }

  // While there is text, the keys that would allow a request send the text.
  const chord = $derived(empty ? undefined : send)

  offer(() => [{ title: t.followUp, icon: 'comment', shortcut: 'r', run: () => box?.focus() }])
</script>

<div class="well row">
  <TextArea
    aria-label={t.followUp}
    placeholder={isLive(task) ? t.followUpLater : t.followUpHint}
    bind:value={draft.value}
    bind:element={box}
    onkeydown={onKeys({ enter: send, 'mod+enter': chord, 'mod+shift+enter': chord, escape: () => box?.blur() })}
  />
  <Button kind={empty ? 'quiet' : 'primary'} icon="send" label={t.send} disabled={empty} {busy} onclick={send} />
</div>

<style>
  div {
    padding: var(--s2) var(--s2) var(--s2) 14px;
    font-size: var(--text-lg);
  }
  div :global(button) {
    align-self: flex-end;
  }
</style>
