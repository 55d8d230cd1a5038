<!-- @component Passing messages, and the word that the engine has gone. They float, so nothing moves. -->
<script lang="ts">
  import { feed } from '../api/feed.svelte'
  import { common } from '../lib/strings'
  import { messageOf, toast, toasts } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Icon from '../ui/Icon.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { t } from './strings'

  function act() {
    const action = toasts.current?.action
    toast()
    return action?.run()
  }
</script>

<div class="toasts stack" role="status">
  {#if feed.status === 'offline'}
    <div class="floating row">
      <Icon name="spinner" tone="warn" />
      <div class="grow">
        <p>{t.offline}</p>
        {#if !feed.connections}<p class="muted small prose"><Sentence text={messageOf(feed.error)} /></p>{/if}
      </div>
    </div>
  {/if}
  {#if toasts.current}
    {const { text, failed, action } = $derived(toasts.current)}
    <div class="floating row">
      <Icon name={failed ? 'failed' : 'passed'} tone={failed ? 'bad' : 'good'} />
      <p class="grow prose"><Sentence {text} /></p>
      {#if action}<Button onclick={act}>{action.title}</Button>{/if}
      <Button kind="quiet" icon="close" label={common.close} onclick={() => toast()} />
    </div>
  {/if}
</div>

<style>
  .toasts {
    position: fixed;
    bottom: 72px;
    left: 50%;
    z-index: 20;
    align-items: center;
    width: max-content;
    max-width: 560px;
    transform: translateX(-50%);
  }
  .floating {
    min-height: 44px;
    padding: var(--s2) var(--s3);
  }
  .prose {
    max-height: 30vh;
    overflow-y: auto;
  }
</style>
