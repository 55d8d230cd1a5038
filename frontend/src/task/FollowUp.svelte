<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '../api/call'
  import type { Task } from '../api/types'
  import { offer } from '../lib/commands.svelte'
  import { onKeys } from '../lib/keys'
  import { Stored } from '../lib/stored.svelte'
  import { attempt, toast } from '../lib/toasts.svelte'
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
  let focused = $state(false)
  const questioned = $derived(task.approval?.kind === 'question')
  // The engine takes a follow-up as the answer, which words from before the question are not.
  let held = $state(untrack(() => !empty))
  $effect.pre(() => {
    if (!questioned) held = !empty
    else if (empty) held = false
  })
  // A question has a box of its own. This one stays while in use, or the rest of the sentence would run as shortcuts.
  const shown = $derived(!questioned || focused || !empty)

  async function send() {
    if (empty || busy) return
    if (questioned && held) return toast({ text: t.answerFirst, failed: true })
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

  offer(() => [shown && { title: t.followUp, icon: 'comment', shortcut: 'r', run: () => box?.focus() }])
</script>

{#if shown}<div class="well row">
    <TextArea
      aria-label={t.followUp}
      placeholder={questioned ? t.followUpAnswers : isLive(task) ? t.followUpLater : t.followUpHint}
      bind:value={draft.value}
      bind:element={box}
      onfocus={() => (focused = true)}
      onblur={() => (focused = false)}
      onkeydown={onKeys({ enter: send, 'mod+enter': chord, 'mod+shift+enter': chord, escape: () => box?.blur() })}
    />
    <Button kind={empty ? 'quiet' : 'primary'} icon="send" label={t.send} disabled={empty} {busy} onclick={send} />
  </div>{/if}

<style>
  div {
    padding: var(--s2) var(--s2) var(--s2) 14px;
    font-size: var(--text-lg);
  }
  div :global(button) {
    align-self: flex-end;
  }
</style>
