<!-- @component Adds a bot or window adapter from a preset. -->
<script lang="ts">
  import { common } from '../lib/strings'
  import type { ConfigFile } from '../settings/file.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Field from '../ui/Field.svelte'
  import Notice from '../ui/Notice.svelte'
  import { presetNames, t } from './strings'

  let { file, onadded, onclose }: { file: ConfigFile; onadded: (name: string) => void; onclose: () => void } = $props()

  type Name = keyof typeof presetNames
  const presets: Record<Name, { kind: string; preset: string; asks?: 'wechatChat' | 'feishuChat' }> = {
    'zcode-window': { kind: 'ui-automation', preset: 'zcode' },
    'kimi-window': { kind: 'ui-automation', preset: 'kimi' },
    'wechat-bot': { kind: 'ui-automation', preset: 'wechat', asks: 'wechatChat' },
    'zcode-bot': { kind: 'feishu-bot', preset: 'zcode', asks: 'feishuChat' },
  }
  let name = $state<Name>('zcode-window')
  let chat = $state('')
  const { asks, ...adapter } = $derived(presets[name])

  async function add() {
    let free: string = name
    for (let n = 2; file.value?.user?.adapters?.[free]; n++) free = `${name}-${n}`
    await file.set({ [`adapters.${free}`]: { ...adapter, chat: asks && chat.trim() } })
    onadded(free)
  }
</script>

<Dialog title={t.addTitle} action={common.add} disabled={asks && !chat.trim()} onsubmit={add} {onclose}>
  {#each Object.entries(presetNames) as [value, title] (value)}
    <label class="row"><input type="radio" name="preset" {value} bind:group={name} />{title}</label>
  {/each}
  {#if asks}
    <Field label={t[asks]}>
      <input class="input" spellcheck="false" placeholder={asks === 'feishuChat' ? 'oc_…' : ''} bind:value={chat} />
    </Field>
  {/if}
  <Notice tone="warn">{t.warning} {t.untested}</Notice>
</Dialog>
