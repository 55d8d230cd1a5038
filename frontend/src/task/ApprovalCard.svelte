<!-- @component One pending request, shown exactly, with every way to answer it. Key it by the request's id. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call, type Params } from '../api/call'
  import { forReader } from '../api/sentences.svelte'
  import type { Approval, Attempt } from '../api/types'
  import { offer } from '../lib/commands.svelte'
  import { pairName } from '../lib/format'
  import { hasHidden } from '../lib/hidden'
  import { translate } from '../lib/i18n'
  import { autofocus, onKeys } from '../lib/keys'
  import { Stored } from '../lib/stored.svelte'
  import { common } from '../lib/strings'
  import { attempt } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Copyable from '../ui/Copyable.svelte'
  import Exact from '../ui/Exact.svelte'
  import Icon from '../ui/Icon.svelte'
  import Notice from '../ui/Notice.svelte'
  import Patch from '../ui/Patch.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import type { LiveTask } from './live.svelte'
  import { confirmationTitles, requestTitles, t } from './strings'

  /** `by` is who asks, where the task has several attempts. */
  let { request, live, tree, by }: { request: Approval; live: LiveTask; tree: string; by?: Attempt } = $props()

  // The palette keeps this card's commands after it has gone, when `request` is already the next one.
  const { id, kind, detail, tool } = untrack(() => request)
  const confirmation = kind === 'dispatch' && Object.hasOwn(confirmationTitles, tool)
  const fromHarness = ['command', 'edit', 'read', 'tool'].includes(kind)
  const allowLabel = $derived(confirmation ? t.confirm : fromHarness ? t.allowOnce : t.allow)
  const plan = new Stored(`plan/${id}`, detail)
  const words = new Stored(`answer/${id}`, '')
  const text = $derived(words.value)
  let denying = $state(false)
  let editing = $state(plan.value !== detail)

  // A double click on the request before must not answer this one unread.
  let disabled = $state(true)
  $effect(() => {
    const timer = setTimeout(() => (disabled = false), 350)
    return () => clearTimeout(timer)
  })

  async function answer(reply: Omit<Params<'answer'>, 'id'>) {
    await live.after(call('answer', { id, ...reply }))
    plan.reset()
    words.reset()
  }
  const allow = () =>
    answer({ allow: true, text: kind === 'question' ? text : plan.value === detail ? '' : plan.value })
  const always = () => answer({ allow: true, scope: 'always' })
  const deny = () => answer({ allow: false, text })

  offer(() => {
    const allowable = !disabled && !denying && kind !== 'question'
    return [
      allowable && { title: allowLabel, icon: 'check', shortcut: 'mod+enter', run: allow },
      allowable &&
        !!request.always?.length && { title: t.always, icon: 'shield', shortcut: 'mod+shift+enter', run: always },
      { title: t.deny, icon: 'close', shortcut: 'd', run: () => (denying = true) },
    ]
  })
</script>

<section class="card padded stack" aria-label={t.approval}>
  <div class="row" role="status">
    <Icon name={kind === 'question' ? 'comment' : 'shield'} tone="warn" />
    <h2 class="grow">{confirmation ? translate(confirmationTitles, tool) : translate(requestTitles, kind)}</h2>
    {#if by}<span class="small accent clip">{t.attempt(by.number)} · {pairName(by)}</span>{/if}
    {#if !confirmation}<span class="badge"><Exact text={tool} /></span>{/if}
  </div>
  {#if request.reason && kind !== 'dispatch'}<p class="muted prose"><Exact text={forReader(request.reason)} /></p>{/if}

  {#if editing}
    <textarea class="input mono" rows="12" aria-label={t.plan} bind:value={plan.value} {@attach autofocus}></textarea>
  {:else if kind === 'question'}
    <p class="prose"><Exact text={detail} /></p>
  {:else if kind === 'dispatch'}
    <!-- A message to send by hand comes after a blank line. -->
    {const [words = '', ...message] = detail.split('\n\n')}
    <p class="prose"><Sentence text={words} /></p>
    {#if message.length}<Copyable text={message.join('\n\n')} />{/if}
    <p class="muted prose"><Sentence text={request.reason ?? ''} /></p>
  {:else if kind === 'consent' || kind === 'spending'}
    <p class="prose"><Sentence text={detail} /></p>
  {:else}
    <Patch text={detail} />
  {/if}
  {#if request.patch}<Patch text={request.patch} diff />{/if}
  {#if request.dir && request.dir !== tree}
    <p class="small muted prose">{t.inFolder} <code><Exact text={request.dir} /></code></p>
  {/if}
  {#if hasHidden(detail + (request.patch ?? '').replaceAll('\r\n', '\n'))}<Notice tone="warn">
      {t.hiddenWarning}
    </Notice>{/if}

  {#if denying}
    <div class="row">
      <input
        class="input grow"
        aria-label={t.denyReason}
        placeholder={t.denyReason}
        bind:value={words.value}
        onkeydown={onKeys({ enter: () => attempt(deny), escape: () => (denying = false) })}
        {@attach autofocus}
      />
      <Button kind="danger" onclick={deny}>{t.deny}</Button>
      <Button kind="quiet" onclick={() => (denying = false)}>{common.cancel}</Button>
    </div>
  {:else if kind === 'question'}
    {#if request.options?.length}
      <div class="stack tight">
        {#each request.options as option, index (index)}
          <button class="item option" {disabled} onclick={() => attempt(() => answer({ allow: true, text: option }))}>
            <span class="prose"><Exact text={option} /></span>
          </button>
        {/each}
      </div>
    {/if}
    <div class="row">
      <input
        class="input grow"
        aria-label={t.yourAnswer}
        placeholder={t.yourAnswer}
        bind:value={words.value}
        onkeydown={onKeys({ enter: () => text.trim() && attempt(allow) })}
      />
      <Button kind="primary" disabled={!text.trim()} onclick={allow}>{t.answer}</Button>
      <Button onclick={() => (denying = true)}>{t.deny}</Button>
    </div>
  {:else}
    <div class="row wrap">
      <Button kind="primary" shortcut="mod+enter" {disabled} onclick={allow}>
        {allowLabel}
      </Button>
      {#if request.always?.length}<Button {disabled} onclick={always}>{t.always}</Button>{/if}
      {#if request.sandboxed}
        <Button {disabled} title={t.sandboxedHint} onclick={() => answer({ allow: true, scope: 'sandboxed' })}>
          {t.sandboxed}
        </Button>
      {/if}
      {#if kind === 'plan' && !editing}<Button onclick={() => (editing = true)}>{common.edit}</Button>{/if}
      <span class="grow"></span>
      <Button kind="danger" onclick={() => (denying = true)}>{t.deny}…</Button>
    </div>
    {#if request.always?.length}
      <p class="row wrap small muted">
        {t.alwaysHint}
        {#each request.always as rule, index (index)}<code class="rule prose"><Exact text={rule} /></code>{/each}
      </p>
    {/if}
  {/if}
</section>

<style>
  section {
    gap: 10px;
    max-height: 68vh;
    overflow-y: auto;
    border-color: color-mix(in srgb, var(--warn) 45%, var(--border));
    box-shadow: var(--shadow);
  }
  section > :global(*) {
    flex: none;
  }
  .rule {
    padding-inline: var(--s1);
    border-radius: var(--radius-sm);
    background: var(--hover);
  }
  .option {
    padding-block: var(--s1);
    border: var(--line);
  }
</style>
