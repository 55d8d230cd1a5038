<!-- @component Finds text in the whole diff. The browser's own search sees only what is rendered. -->
<script lang="ts">
  import { onKeys } from '../lib/keys'
  import { common } from '../lib/strings'
  import Button from '../ui/Button.svelte'
  import Icon from '../ui/Icon.svelte'
  import type { FileDiff } from './file.svelte'
  import type { DiffLine } from './lines'
  import type { Review } from './review.svelte'
  import { t } from './strings'

  interface Props {
    review: Review
    onfound: (diff: FileDiff, line: DiffLine) => unknown
    onclose: () => void
  }

  let { review, onfound, onclose }: Props = $props()
  let input: HTMLInputElement
  let query = $state('')
  let at = $state(-1)
  let loading = $state(true)

  $effect(() => {
    focus()
    const closing = new AbortController()
    void Promise.resolve()
      .then(() => review.loadAll(closing.signal))
      .then(() => (loading = false))
    return () => closing.abort()
  })

  const matches = $derived.by(() => {
    const wanted = query.toLowerCase()
    if (!wanted || loading) return []
    return review.files.flatMap((diff) =>
      diff.hunks.flatMap((lines) =>
        lines.filter((line) => line.text.toLowerCase().includes(wanted)).map((line) => ({ diff, line })),
      ),
    )
  })

  function step(by: number) {
    if (!matches.length) return
    at = (at < 0 && by < 0 ? matches.length - 1 : at + by + matches.length) % matches.length
    const match = matches[at]
    if (match) onfound(match.diff, match.line)
  }

  export const focus = () => input.select()
</script>

<div class="row" role="search">
  <Icon name={loading ? 'spinner' : 'search'} size={14} tone="muted" />
  <input
    class="bare grow"
    aria-label={t.find}
    placeholder={t.find}
    bind:this={input}
    bind:value={query}
    oninput={() => (at = -1)}
    onkeydown={onKeys({ enter: () => step(1), 'shift+enter': () => step(-1), escape: onclose })}
  />
  <span class="small muted figure" role="status">{query && !loading ? `${at + 1} / ${matches.length}` : ''}</span>
  <Button kind="quiet" icon="send" label={t.previousMatch} onclick={() => step(-1)} />
  <Button kind="quiet" icon="latest" label={t.nextMatch} onclick={() => step(1)} />
  <Button kind="quiet" icon="close" label={common.close} onclick={onclose} />
</div>

<style>
  div {
    flex: none;
    height: 40px;
    padding-inline: var(--s4) var(--s2);
    border-bottom: var(--line);
  }
</style>
