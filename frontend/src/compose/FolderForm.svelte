<!-- @component Names a repository by its folder: typed, or picked in the OS's dialog where there is one. -->
<script lang="ts">
  import { call } from '../api/call'
  import { host } from '../lib/host'
  import { onKeys } from '../lib/keys'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Notice from '../ui/Notice.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { t } from './strings'

  let { onpick }: { onpick: (root: string) => void } = $props()
  let folder = $state('')
  let error = $state('')

  async function open() {
    // Windows copies a path with quotes round it.
    const repo = folder.trim().replace(/^"(.*)"$/, '$1')
    error = ''
    try {
      if (repo) onpick((await call('repository', { repo })).root)
    } catch (failure) {
      error = messageOf(failure)
    }
  }

  async function browse() {
    folder = (await host.pickFolder?.(t.chooseRepo)) ?? ''
    await open()
  }
</script>

<div class="row">
  <input
    class="input grow"
    aria-label={t.folder}
    placeholder={t.folder}
    spellcheck="false"
    bind:value={folder}
    onkeydown={onKeys({ enter: open })}
  />
  {#if host.pickFolder && !folder}
    <Button icon="folder" onclick={browse}>{t.browse}</Button>
  {:else}
    <Button disabled={!folder.trim()} onclick={open}>{t.open}</Button>
  {/if}
</div>
{#if error}<Notice tone="bad"><Sentence text={error} /></Notice>{/if}
