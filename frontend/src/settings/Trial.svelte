<!-- @component Gives a harness a tiny real task, and says how that went. -->
<script lang="ts">
  import { call } from '../api/call'
  import type { Trial } from '../api/types'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from '../ui/Button.svelte'
  import Notice from '../ui/Notice.svelte'
  import Sentence from '../ui/Sentence.svelte'
  import { t } from './strings'

  let { adapter, disabled }: { adapter: string; disabled: boolean } = $props()
  let trial = $state.raw<Omit<Trial, 'name'>>()

  async function tryOut() {
    trial = await call('doctor', { live: true, adapter }).then(
      ({ harnesses }) => harnesses?.find(({ name }) => name === adapter)?.live,
      (error) => ({ ok: false, detail: messageOf(error) }),
    )
  }
</script>

<div class="row">
  <Button icon="play" {disabled} onclick={tryOut}>{t.trial}</Button>
  <span class="small muted">{t.trialHint}</span>
</div>
{#if trial}<Notice tone={trial.ok ? 'good' : 'bad'}><Sentence text={trial.detail} /></Notice>{/if}
