<!-- @component Renders a component whose code is left out of the first paint. -->
<script lang="ts" generics="P extends Record<string, unknown>">
  import { untrack, type Component } from 'svelte'
  import Pending from './Pending.svelte'

  let { load, props }: { load: () => Promise<{ default: Component<P> }>; props: P } = $props()
  const loading = untrack(() => load())
</script>

{#await loading}
  <Pending />
{:then { default: Loaded }}
  <Loaded {...props} />
{:catch error}
  <Pending {error} retry={() => location.reload()} />
{/await}
