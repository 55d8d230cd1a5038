<!-- @component A modal dialog, open for as long as it is rendered. With `onsubmit` it is a form that shows its own failure. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { onKeys } from '../lib/keys'
  import { common } from '../lib/strings'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from './Button.svelte'
  import { modal } from './modal'
  import Notice from './Notice.svelte'
  import Sentence from './Sentence.svelte'

  interface Props {
    title: string
    /** The label of the button that submits. */
    action?: string
    danger?: boolean
    disabled?: boolean
    wide?: boolean
    /** Keeps it open after a submit, for a next step. */
    stays?: boolean
    /** Says that what was submitted goes on after the dialog is closed, so there is nothing to cancel. */
    underWay?: boolean
    onsubmit?: () => unknown
    onclose: () => void
    children: Snippet
  }

  let { title, action, danger, disabled, wide, stays, underWay, onsubmit, onclose, children }: Props = $props()
  let busy = $state(false)
  let error = $state('')
  let form: HTMLFormElement

  async function submit(event: SubmitEvent) {
    event.preventDefault()
    if (busy || disabled) return
    busy = true
    error = ''
    try {
      await onsubmit?.()
      if (!stays) onclose()
    } catch (failure) {
      error = messageOf(failure)
    }
    busy = false
  }
</script>

<dialog
  class={['floating', { wide }]}
  aria-label={title}
  {onclose}
  onkeydown={onKeys({ 'mod+enter': () => form.requestSubmit() })}
  {@attach modal}
>
  <form class="stack" onsubmit={submit} bind:this={form}>
    <h2>{title}</h2>
    {@render children()}
    {#if error}<Notice tone="bad"><Sentence text={error} /></Notice>{/if}
    <div class="row actions">
      <Button onclick={onclose}>{action && !underWay ? common.cancel : common.close}</Button>
      {#if action}
        <Button
          type="submit"
          kind={danger ? 'danger' : 'primary'}
          icon={busy ? 'spinner' : undefined}
          {busy}
          {disabled}
        >
          {action}
        </Button>
      {/if}
    </div>
  </form>
</dialog>

<style>
  dialog {
    width: 520px;
    max-height: 80vh;
    margin: 12vh auto auto;
    padding: 20px 20px 0;
    scroll-padding-bottom: 64px;
    font-size: var(--text-md);
  }
  .wide {
    width: 720px;
  }
  dialog::backdrop {
    background: var(--scrim);
  }
  h2 {
    font-size: var(--text-xl);
  }
  .actions {
    position: sticky;
    bottom: 0;
    justify-content: flex-end;
    padding-block: var(--s1) 20px;
    background: var(--raised);
  }
</style>
