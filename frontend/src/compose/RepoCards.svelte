<!-- @component What a repository asks before its first task: trust in its files, and a setup and checks. -->
<script lang="ts">
  import { call } from '../api/call'
  import type { Repository } from '../api/types'
  import { toast } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Exact from '../ui/Exact.svelte'
  import Icon from '../ui/Icon.svelte'
  import Notice from '../ui/Notice.svelte'
  import Patch from '../ui/Patch.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { t } from './strings'

  let { about, onchange }: { about: Repository; onchange: () => void } = $props()
  const { root: repo, trust, proposal } = $derived(about)

  async function accept() {
    const { failure, results } = await call('init', { repo, proposal: proposal ?? undefined }).finally(onchange)
    const red = results?.find((result) => !result.ok)
    toast({ text: failure || (red ? t.redAlready(red.command) : t.accepted), failed: !!(failure || red) })
  }

  const decline = () => call('init', { repo, proposal: { setup: [], copy: [], checks: [] } }).finally(onchange)
  const unixLines = (text: string) =>
    text
      .replace(/^\uFEFF/, '')
      .replaceAll('\r\n', '\n')
      .trimEnd()
</script>

{#each about.notices ?? [] as notice, index (index)}<Notice><Sentence text={notice} /></Notice>{/each}

{#if trust.files?.length}
  <section class="card padded stack">
    <div>
      <h2 class="row"><Icon name="shield" tone="warn" />{t.trustTitle}</h2>
      <p class="muted">{trust.blocks ? t.trustBlocks : t.trustOptional}</p>
    </div>
    {#each trust.files as file (file.path)}
      <div class="stack tight">
        <code><Exact text={file.path} /></code>
        <Patch text={unixLines(file.content)} />
        {#if file.accepted}
          <details>
            <summary class="small muted">{t.trustedBefore}</summary><Patch text={unixLines(file.accepted)} />
          </details>
        {/if}
      </div>
    {/each}
    <div>
      <!-- A click that began on other content must not accept this. -->
      {#key trust.digest}
        <Button onclick={() => call('trust', { repo, digest: trust.digest }).finally(onchange)}>{t.trust}</Button>
      {/key}
    </div>
  </section>
{/if}

{#if proposal && !trust.blocks}
  <section class="card padded stack">
    <div>
      <h2>{t.proposalTitle}</h2>
      <p class="muted">{t.proposalHint}</p>
    </div>
    <dl class="output">
      {#each ['setup', 'copy', 'checks'] as const as part (part)}
        {#if proposal[part]?.length}
          <dt class="small muted">{t[part]}</dt>
          <dd><pre><Exact text={proposal[part].join('\n')} /></pre></dd>
        {/if}
      {/each}
    </dl>
    <div class="row">
      <Button icon="check" onclick={accept}>{t.accept}</Button>
      <Button kind="quiet" onclick={decline}>{t.decline}</Button>
    </div>
  </section>
{/if}

<style>
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: var(--s1) var(--s4);
  }
</style>
