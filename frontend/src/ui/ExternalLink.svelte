<!-- @component A link that opens in the user's browser. Anything but a web address stays plain text. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { host } from '../lib/host'

  let { href, children }: { href: string; children: Snippet } = $props()

  function open(event: MouseEvent) {
    event.preventDefault()
    host.openExternal(href)
  }
</script>

{#if /^https?:\/\//i.test(href)}<a class="link" {href} title={href} rel="noreferrer" onclick={open}>
    {@render children()}
  </a>{:else}{@render children()}{/if}
