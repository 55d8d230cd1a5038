<!-- @component What to do once in an outside program for one repository, and its sign-in. Key it by the repository. -->
<script lang="ts">
  import { call } from '../api/call'
  import { Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Copyable from '../ui/Copyable.svelte'
  import ExternalLink from '../ui/ExternalLink.svelte'
  import Notice from '../ui/Notice.svelte'
  import Pending from '../ui/Pending.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { t } from './strings'

  let { adapter, repo }: { adapter: string; repo: string } = $props()

  const guide = new Resource((signal) => call('set_up_outside', { adapter, repo }, signal))
  const signIn = new Resource((signal) => {
    const ticket = guide.value?.ticket
    return ticket && !guide.loading ? call('set_up_outside', { adapter, repo, ticket }, signal) : undefined
  })
  const error = $derived(guide.error ?? signIn.error)
</script>

{#if guide.value}
  {const { steps, folder, link } = $derived(guide.value)}
  {#if steps?.length}
    <ol class="stack tight">
      {#each steps as step, index (index)}<li class="prose"><Sentence text={step} /></li>{/each}
    </ol>
  {:else}
    <p class="muted">{t.noSteps}</p>
  {/if}
  {#if folder}<Copyable text={folder} />{/if}
  {#if signIn.value}
    <Notice tone="good">{t.signedIn}</Notice>
  {:else if link && !error}
    <Notice>{t.signIn} <ExternalLink href={link}>{t.openSignIn}</ExternalLink></Notice>
  {/if}
{:else if !error}
  <Pending />
{/if}
{#if error}
  <Notice tone="bad">
    <Sentence text={messageOf(error)} />
    {#snippet actions()}<Button onclick={guide.reload}>{common.retry}</Button>{/snippet}
  </Notice>
{/if}

<style>
  ol {
    margin: 0;
    padding-left: 20px;
    list-style: decimal;
  }
</style>
