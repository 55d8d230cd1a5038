<script lang="ts">
  import type { Snippet } from 'svelte'
  import Icon from './Icon.svelte'

  interface Props {
    tone?: 'info' | 'good' | 'warn' | 'bad'
    children: Snippet
    actions?: Snippet
  }

  let { tone = 'info', children, actions }: Props = $props()
  const icons = { info: 'info', good: 'passed', warn: 'warning', bad: 'failed' } as const
</script>

<div class="notice row" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
  <span class="mark"><Icon name={icons[tone]} tone={tone === 'info' ? 'muted' : tone} /></span>
  <div class="grow prose">{@render children()}</div>
  {@render actions?.()}
</div>

<style>
  /* It may quote a program's output, or list many files. */
  .prose {
    max-height: min(160px, 30vh);
    overflow-y: auto;
  }
  .notice {
    padding: var(--s2) var(--s3);
    border-radius: var(--radius);
    background: var(--hover);
  }
  .mark {
    display: flex;
  }
  [data-tone='good'] {
    background: var(--good-soft);
  }
  [data-tone='warn'] {
    background: var(--warn-soft);
  }
  [data-tone='bad'] {
    background: var(--bad-soft);
  }
</style>
