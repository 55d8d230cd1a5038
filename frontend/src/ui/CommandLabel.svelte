<script lang="ts">
  import type { Command } from '../lib/commands.svelte'
  import { shortcutLabel } from '../lib/keys'
  import Icon from './Icon.svelte'

  let { command }: { command: Command } = $props()
</script>

<Icon name={command.icon ?? 'right'} tone="muted" />
<span class="grow clip">{command.title}</span>
{#if command.shortcut}<kbd aria-hidden="true">{shortcutLabel(command.shortcut)}</kbd>{/if}
