<!-- @component The screen that Troika opens on: the box, and whatever stands between it and a first task. -->
<script lang="ts" module>
  let lookedAtFolder = false
</script>

<script lang="ts">
  import { call, hasCode } from '../api/call'
  import { feed } from '../api/feed.svelte'
  import { unreachable } from '../lib/host'
  import { Resource } from '../lib/resource.svelte'
  import { common } from '../lib/strings'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Lazy from '../ui/Lazy.svelte'
  import Notice from '../ui/Notice.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { draft } from './draft.svelte'
  import RepoCards from './RepoCards.svelte'
  import RepoPicker from './RepoPicker.svelte'
  import RoutePreview from './RoutePreview.svelte'
  import { t } from './strings'
  import TaskBox from './TaskBox.svelte'

  let box: ReturnType<typeof TaskBox>
  let refusal = $state.raw<unknown>()

  /** Lists the repositories. A new draft starts in the one that Troika was opened in, or else the last one used. */
  async function findRepositories() {
    const here = lookedAtFolder ? undefined : call('repository', {}).catch(() => undefined)
    lookedAtFolder = true
    const before = draft.repo.value
    const unstarted = !before || !draft.text.value
    const roots = (await call('repositories', {})) ?? []
    const root = (await here)?.root || before || roots[0]
    if (root && unstarted && draft.repo.value === before) draft.repo.value = root
    return roots
  }

  const known = new Resource(() => (feed.connections ? Promise.resolve().then(findRepositories) : undefined))
  const about = new Resource(() =>
    feed.connections && draft.repo.value ? call('repository', { repo: draft.repo.value }) : undefined,
  )
  const current = $derived(about.value?.root === draft.repo.value ? about.value : undefined)
  /** What is wrong with the repository or the config. Everything else here would only say it again. */
  const broken = $derived(hasCode(about.error, unreachable) ? undefined : about.error)
  const problem = $derived(refusal ?? broken)

  // Other options may mend what was refused, and the line under the box says if they do not.
  $effect(() => {
    void draft.options.value
    refusal = undefined
  })

  function pick(root: string) {
    draft.repo.value = root
    settled()
  }

  function settled() {
    refusal = undefined
    about.reload()
    box.focus()
  }

  function onrefusal(error?: unknown) {
    // The trust card says it better, and offers the way on.
    refusal = hasCode(error, 'untrusted') ? t.trustBlocks : error
    if (error) about.reload()
  }

  export const focus = () => box.focus()
</script>

<!-- The branch or the config may have been changed in another program. -->
<svelte:window onfocus={about.reload} />

<div class="page">
  <div class="column stack">
    <h1>{t.heading}</h1>
    <TaskBox {onrefusal} bind:this={box}>
      <RepoPicker value={draft.repo.value} known={known.value ?? []} branch={current?.branch} onpick={pick} />
    </TaskBox>
    {#if problem}
      <Notice tone="bad">
        <Sentence text={messageOf(problem)} />
        {#snippet actions()}{#if broken}<Button onclick={settled}>{common.retry}</Button>{/if}{/snippet}
      </Notice>
    {/if}
    {#if !broken}<RoutePreview shown={refusal ? messageOf(refusal) : undefined} />{/if}
    {#if current}<RepoCards about={current} onchange={settled} />{/if}
    {#if !hasCode(broken, 'config') && (known.value?.length === 0 || hasCode(refusal, 'no_harness'))}
      <Lazy load={() => import('../welcome/Welcome.svelte')} props={{ repo: draft.repo.value, onpick: pick }} />
    {/if}
  </div>
</div>

<style>
  .page {
    padding-top: 15vh;
    scrollbar-gutter: stable both-edges;
  }
  .column {
    max-width: 700px;
  }
  h1 {
    margin-bottom: var(--s1);
    padding-left: 2px;
  }
</style>
