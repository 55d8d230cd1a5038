<!-- @component The last look before the ticked change is committed, on the branch or as a pull request. -->
<script lang="ts">
  import { call, hasCode } from '../api/call'
  import type { Task } from '../api/types'
  import { go } from '../lib/place.svelte'
  import { common } from '../lib/strings'
  import { messageOf } from '../lib/toasts.svelte'
  import type { LiveTask } from '../task/live.svelte'
  import { isStopped } from '../task/states'
  import Button from '../ui/Button.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Field from '../ui/Field.svelte'
  import Notice from '../ui/Notice.svelte'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  let { how, review, live, onclose }: { how: 'land' | 'pr'; review: Review; live: LiveTask; onclose: () => void } =
    $props()

  const { task, picks } = $derived(review)
  let warned = $state(false)
  let hookRefused = $state(false)
  let skipHooks = $state(false)
  const anyway = $derived(warned || isStopped(task))
  const checking = $derived(task.state === 'checking')

  /** A landing without the checks. It stops the one that waits for them, and answers in its place. */
  let hurried: Promise<Task> | undefined

  function send(now: boolean) {
    const { changes, message } = review
    return call(how, { id: task.id, revision: changes.revision, message, picks, anyway, now, no_verify: skipHooks })
  }

  const landNow = () => (hurried = send(true)).catch(() => {}) // deliver shows the refusal

  async function deliver() {
    const { id } = task
    hurried = undefined
    try {
      const result = await live.after(send(false).catch((error) => hurried ?? Promise.reject(error)))
      if (result.state === 'landed') review.forget()
      if (how === 'pr') go('task', id, 'timeline')
    } catch (error) {
      // The refusal is shown, and a second press overrules it.
      warned ||= hasCode(error, 'unchecked')
      hookRefused ||= /hook/.test(messageOf(error))
      throw error
    }
  }
</script>

<Dialog
  title={how === 'pr' ? t.pullRequest : t.landTitle(task.base.branch || 'HEAD')}
  action={how === 'pr' ? t.push : anyway ? t.landAnyway : t.land}
  danger={anyway}
  underWay={checking}
  disabled={!review.message.trim()}
  onsubmit={deliver}
  {onclose}
>
  <p class="muted">
    {common.files(picks?.length ?? review.files.length)}{picks ? ` · ${t.partial}` : ''}
    {how === 'pr' ? ` · ${t.pullRequestHint}` : ''}
  </p>
  <Field label={t.message}>
    <textarea class="input" rows="7" bind:value={review.message} {@attach review.comments.track}></textarea>
  </Field>
  {#if checking}
    <Notice>
      {t.checkingFirst}
      {#snippet actions()}<Button onclick={landNow}>{t.landNow}</Button>{/snippet}
    </Notice>
  {/if}
  {#if hookRefused}<label class="row"><input type="checkbox" bind:checked={skipHooks} />{t.skipHooks}</label>{/if}
  {#if isStopped(task)}<Notice tone="warn">{t.unchecked}</Notice>{/if}
  {#if review.comments.drafts.length}<Notice tone="warn">{t.commentsUnsent(review.comments.drafts.length)}</Notice>{/if}
</Dialog>
