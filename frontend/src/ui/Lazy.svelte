<!-- @component Renders a component whose code is left out of the first paint. -->
<script lang="ts" generics="P extends Record<string, unknown>">
  import type { Component } from 'svelte'
  import Pending from './Pending.svelte'

  let { load, props }: { load: () => Promise<{ default: Component<P> }>; props: P } = $props()
</script>

{#await load()}
  <Pending />
{:then { default: Loaded }}
  <Loaded {...props} />
{:catch error}
  <Pending {error} retry={() => location.reload()} />
{/await}
