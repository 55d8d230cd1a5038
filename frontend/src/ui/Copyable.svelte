<!-- @component A command or path to take to a terminal. -->
<script lang="ts">
  import { host } from '../lib/host'
  import { common } from '../lib/strings'
  import { toast } from '../lib/toasts.svelte'
  import Button from './Button.svelte'

  let { text }: { text: string } = $props()

  async function copy() {
    await host.copy(text)
    toast({ text: common.copied })
  }
</script>

<div class="row">
  <code class="grow prose">{text}</code>
  <Button kind="quiet" icon="copy" label={common.copy} onclick={copy} />
</div>

<style>
  div {
    padding-left: 10px;
    border: var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
</style>
