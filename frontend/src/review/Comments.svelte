<!-- @component What has been said of one line, and the box to say it in. -->
<script lang="ts">
  import { autofocus, onKeys } from '../lib/keys'
  import { common } from '../lib/strings'
  import Button from '../ui/Button.svelte'
  import TextArea from '../ui/TextArea.svelte'
  import { samePlace, type LineComments, type Place } from './comments.svelte'
  import { t } from './strings'

  let { comments, place }: { comments: LineComments; place: Place } = $props()

  const draft = $derived(comments.drafts.find((comment) => samePlace(comment, place)))
  let text = $derived(draft?.text ?? '')
  const finish = () => comments.edit()
</script>

{#each comments.findings.filter((finding) => samePlace(finding, place)) as finding, index (index)}
  <div class="thread">
    <div class="card stack tight">
      <div class="row">
        <strong>{finding.author}</strong>
        {#if finding.fault}<span class="badge bad">{t.fault}</span>{/if}
      </div>
      <p class="prose">{finding.text}</p>
    </div>
  </div>
{/each}

{#if samePlace(comments.editing, place)}
  <div class="thread">
    <div class="well stack tight">
      <TextArea
        rows={2}
        aria-label={t.commentOn(place.line)}
        placeholder={t.commentHint}
        bind:value={() => text, (typed) => comments.write(place, (text = typed))}
        onkeydown={onKeys({ enter: finish, 'mod+enter': finish, escape: finish })}
        {@attach comments.track}
        {@attach autofocus}
      />
      <div class="row">
        <span class="grow"></span>
        <Button kind="primary" shortcut="enter" onclick={finish}>{draft ? t.addComment : common.close}</Button>
      </div>
    </div>
  </div>
{:else if draft}
  <div class="thread">
    <div class="card">
      <div class="row">
        <strong>{t.you}</strong>
        <span class="badge accent">{t.unsent}</span>
        <span class="grow"></span>
        <Button kind="quiet" onclick={() => comments.edit(place)}>{common.edit}</Button>
        <Button kind="quiet" icon="trash" label={common.remove} onclick={() => comments.write(place, '')} />
      </div>
      <p class="prose">{draft.text}</p>
    </div>
  </div>
{/if}

<style>
  .thread {
    padding: var(--s2) var(--s3);
    border-block: var(--line);
    background: var(--sunken);
    font: var(--text-md) / 1.5 var(--sans);
  }
  .thread > div {
    max-width: 640px;
    padding: 6px var(--s2) var(--s2) var(--s3);
  }
</style>
