<!-- @component The settings pane that pairs the chats, and says what has not reached them. -->
<script lang="ts">
  import { call } from '../api/call'
  import { translate } from '../lib/i18n'
  import { ConfigFile } from '../settings/file.svelte'
  import Button from '../ui/Button.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Notice from '../ui/Notice.svelte'
  import Pending from '../ui/Pending.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { chats } from './chats.svelte'
  import PairDialog from './PairDialog.svelte'
  import { chatHints, chatNames, linkNames, t } from './strings'

  const tones = { unpaired: '', connecting: 'accent', connected: 'good', failing: 'bad' }
  const file = new ConfigFile()
  let pairing = $state<string>()
  let unpairing = $state<string>()

  const paired = $derived(chats.all?.find((chat) => chat.channel === pairing))

  void chats.refresh()
</script>

<section class="stack">
  <div>
    <h2>{t.phone}</h2>
    <p class="muted">{t.hint}</p>
  </div>
  {#if chats.all}
    <ul class="card rows">
      {#each chats.all as chat (chat.channel)}
        {const name = $derived(translate(chatNames, chat.channel))}
        <li class="stack" aria-label={name}>
          <div class="row">
            <div class="grow">
              <p class="row">
                <strong>{name}</strong>
                <span class={['badge', tones[chat.state]]}>{linkNames[chat.state]}</span>
              </p>
              <p class="muted small clip">{chat.owner ?? translate(chatHints, chat.channel)}</p>
            </div>
            {#if chat.state === 'unpaired'}
              <Button onclick={() => (pairing = chat.channel)}>{t.pair}</Button>
            {:else}
              <Button kind="quiet" onclick={() => (pairing = chat.channel)}>{t.pairAgain}</Button>
              <Button kind="quiet" onclick={() => (unpairing = chat.channel)}>{t.unpair}</Button>
            {/if}
          </div>
          {#if chat.problem}
            <Notice tone="bad"><Sentence text={chat.problem} /></Notice>
          {:else if chat.held}
            <Notice tone="warn">{t.held(chat.undelivered)}</Notice>
          {:else if chat.failure}
            <Notice tone="bad">
              {chat.undelivered ? t.undelivered(chat.undelivered) : t.failed}
              <Sentence text={chat.failure} />
            </Notice>
          {/if}
        </li>
      {/each}
    </ul>
    <p class="muted small">{t.awake}</p>
  {:else}
    <Pending error={chats.error} retry={chats.refresh} />
  {/if}
</section>

<!-- Without the config, pairing again would go to the default service. -->
{#if paired && (file.value || file.error)}
  <PairDialog
    chat={paired}
    root={file.value?.user?.channels?.[paired.channel === 'wechat' ? 'wechat' : 'feishu']?.base_url}
    onclose={() => (pairing = undefined)}
  />
{:else if unpairing}
  {const channel = $derived(unpairing)}
  <Dialog
    title={t.unpairFrom(translate(chatNames, channel))}
    action={t.unpair}
    danger
    onsubmit={() => call('unpair', { channel }).then(chats.take)}
    onclose={() => (unpairing = undefined)}
  >
    <p class="muted">{t.unpairHint}</p>
  </Dialog>
{/if}
