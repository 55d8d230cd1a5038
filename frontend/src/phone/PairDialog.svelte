<!-- @component Pairs one chat, step by step. Closing it cancels the pairing. -->
<script lang="ts">
  import { call } from '../api/call'
  import type { ChatStatus, PairRequest } from '../api/types'
  import { translate } from '../lib/i18n'
  import { common } from '../lib/strings'
  import { attempt, toast } from '../lib/toasts.svelte'
  import Copyable from '../ui/Copyable.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import ExternalLink from '../ui/ExternalLink.svelte'
  import Field from '../ui/Field.svelte'
  import Notice from '../ui/Notice.svelte'
  import Segmented from '../ui/Segmented.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { chats } from './chats.svelte'
  import QRCode from './QRCode.svelte'
  import { chatNames, t } from './strings'

  interface Props {
    chat: ChatStatus
    /** The service's root in the config, which pairing again keeps. */
    root?: string
    onclose: () => void
  }

  let { chat, root, onclose }: Props = $props()

  const lark = 'https://open.larksuite.com'
  let started = $state(false)
  let how = $state('code')
  let app = $state({ app_id: '', secret: '' })
  let base = $derived(root ?? '')
  let code = $state('')

  const name = $derived(translate(chatNames, chat.channel))
  const pairing = $derived(started ? chat.pairing : undefined)
  const choosing = $derived(!pairing || pairing.step === 'failed')

  async function pair(request: Partial<PairRequest>) {
    chats.take(await call('pair', { channel: chat.channel, ...request }))
  }

  async function next() {
    await pair(choosing ? { base_url: base, ...(how === 'app' && app) } : { code })
    started = true
    code = ''
  }

  function close() {
    if (!choosing) void attempt(() => pair({ cancel: true }))
    onclose()
  }

  $effect(() => {
    if (pairing?.step !== 'paired') return
    toast({ text: t.paired(name) })
    onclose()
  })
</script>

<Dialog
  title={t.pairWith(name)}
  action={choosing ? (how === 'app' ? t.connect : t.showCode) : pairing?.step === 'code' ? t.pair : undefined}
  disabled={choosing ? how === 'app' && !(app.app_id.trim() && app.secret.trim()) : !code.trim()}
  stays
  onsubmit={next}
  onclose={close}
>
  {#if choosing}
    {#if chat.channel === 'wechat'}
      <Notice tone="warn">{t.oneBot}</Notice>
    {:else}
      <div>
        <Segmented label={t.how} options={{ code: t.byCode, app: t.byApp }} value={how} onchange={(to) => (how = to)} />
      </div>
      {#if how === 'app'}
        <Field label={t.appID} hint={t.appHint}>
          <input class="input" spellcheck="false" placeholder="cli_…" bind:value={app.app_id} />
        </Field>
        <Field label={t.appSecret}>
          <input class="input" type="password" autocomplete="off" bind:value={app.secret} />
        </Field>
        <div>
          <Segmented
            label={t.service}
            options={{ '': name, [lark]: 'Lark' }}
            value={base}
            onchange={(to) => (base = to)}
          />
        </div>
      {:else}
        <p>{t.byCodeHint}</p>
      {/if}
    {/if}
    <p class="muted">{t.awake}</p>
    {#if pairing?.error}<Notice tone="bad"><Sentence text={pairing.error} /></Notice>{/if}
  {:else if pairing?.qr}
    <div class="stack scan">
      <QRCode rows={pairing.qr} />
      <p>{t.scan} <ExternalLink href={pairing.url ?? ''}>{t.openLink}</ExternalLink></p>
    </div>
  {:else if pairing?.step === 'code'}
    <Field label={t.digits}><input class="input" inputmode="numeric" autocomplete="off" bind:value={code} /></Field>
  {:else if pairing?.greeting}
    <p>{t.greet}</p>
    <Copyable text={pairing.greeting} />
  {:else}
    <p role="status">{pairing?.step === 'confirm' ? t.confirm : common.loading}</p>
  {/if}
</Dialog>

<style>
  .scan {
    align-items: center;
    justify-items: center;
  }
</style>
