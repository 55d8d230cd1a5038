<script lang="ts">
  import { call } from '../api/call'
  import { go } from '../lib/place.svelte'
  import { common } from '../lib/strings'
  import type { LiveTask } from '../task/live.svelte'
  import Button from '../ui/Button.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Field from '../ui/Field.svelte'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  let { review, live, onclose }: { review: Review; live: LiveTask; onclose: () => void } = $props()
  const { comments } = $derived(review)
  let text = $state('')

  async function send() {
    const [{ id }, sent] = [review.task, comments]
    await live.after(call('reply', { id, text, comments: sent.drafts }))
    sent.clear()
    go('task', id, 'timeline')
  }
</script>

<Dialog
  title={t.sendComments(comments.drafts.length)}
  action={t.send}
  disabled={!comments.drafts.length}
  onsubmit={send}
  {onclose}
>
  <Field label={t.sendNote} hint={t.sendHint}>
    <textarea class="input" rows="2" bind:value={text} {@attach comments.track}></textarea>
  </Field>
  <ul class="card rows">
    {#each comments.drafts as comment (comment)}
      <li class="row">
        <div class="grow">
          <code class="muted prose">{comment.path}:{comment.line}</code>
          <p class="prose">{comment.text}</p>
        </div>
        <Button kind="quiet" icon="trash" label={common.remove} onclick={() => comments.write(comment, '')} />
      </li>
    {/each}
  </ul>
</Dialog>
