<!-- @component Who would get the draft and why, as it is typed. -->
<script lang="ts">
  import { call, hasCode } from '../api/call'
  import { feed } from '../api/feed.svelte'
  import type { Pair } from '../api/types'
  import { pairName } from '../lib/format'
  import { unreachable } from '../lib/host'
  import { pause, Resource } from '../lib/resource.svelte'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Icon from '../ui/Icon.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import Candidates from './Candidates.svelte'
  import { draft, setOptions, submission } from './draft.svelte'
  import { t } from './strings'

  /** `shown` is a refusal that is on screen already. */
  let { shown }: { shown?: string } = $props()

  let open = $state(false)

  const route = new Resource((signal) => {
    const whole = submission()
    if (!feed.connections || !whole.repo || !whole.text.trim()) return
    // Routing needs only to know that there are images, which their first bytes tell.
    const request = { ...whole, images: whole.images.map((image) => image.slice(0, 32)) }
    const unpinned = { ...request, adapter: undefined, model: undefined }
    return pause(200, signal).then(async () => {
      const [chosen, free] = await Promise.all([
        call('route', request, signal),
        request.adapter && call('route', unpinned, signal),
      ])
      // A pin rules out every other pair, and they should stay on offer as they were.
      return free ? { ...chosen, candidates: free.candidates } : chosen
    })
  })
  const decision = $derived(route.value)
  const pick = (pair?: Pair) => setOptions({ adapter: pair?.adapter, model: pair?.model })
</script>

<div class="preview row" data-testid="route">
  {#if decision}
    <Icon name={decision.available ? 'route' : 'warning'} tone={decision.available ? 'accent' : 'warn'} />
    <p class="grow">
      {#if decision.available}<strong>{pairName(decision)}</strong>{/if}
      <span class="muted"><Sentence text={decision.reason} /></span>
    </p>
    <Button kind="quiet" aria-expanded={open} onclick={() => (open = !open)}>
      {t.change}<Icon name="down" size={12} />
    </Button>
  {:else if route.error && !hasCode(route.error, unreachable)}
    {#if messageOf(route.error) !== shown}
      <Icon name="warning" tone="warn" />
      <p class="grow prose"><Sentence text={messageOf(route.error)} /></p>
    {/if}
    {#if draft.options.value.adapter}<Button kind="quiet" onclick={() => pick()}>{t.automatic}</Button>{/if}
  {:else}
    <Icon name="route" tone="muted" />
    <p class="grow muted">{t.idle}</p>
  {/if}
</div>
{#if decision && open}
  <div class="card"><Candidates {decision} pinned={draft.options.value} onpick={pick} /></div>
{/if}

<style>
  .preview {
    align-items: flex-start;
    min-height: 48px;
    padding-inline: var(--s4) var(--s2);
  }
  .preview > :global(svg) {
    margin-top: 6px;
  }
  p {
    padding-top: var(--s1);
  }
  strong {
    margin-right: var(--s1);
  }
</style>
