<!-- @component Stands in for something that is still loading, or that failed to. -->
<script lang="ts">
  import { common } from '../lib/strings'
  import { messageOf } from '../lib/toasts.svelte'
  import Button from './Button.svelte'
  import Empty from './Empty.svelte'
  import Icon from './Icon.svelte'

  let { error, retry }: { error?: unknown; retry?: () => unknown } = $props()
</script>

{#if error}
  <Empty icon="warning" title={common.loadFailed} text={messageOf(error)}>
    {#if retry}<Button onclick={retry}>{common.retry}</Button>{/if}
  </Empty>
{:else}
  <p class="row muted" role="status"><Icon name="spinner" size={14} />{common.loading}</p>
{/if}

<style>
  p {
    justify-content: center;
    margin: auto;
    padding: var(--s5);
    /* A quick load shows nothing at all. */
    animation: wait 0.3s step-end;
  }
  @keyframes wait {
    from {
      visibility: hidden;
    }
  }
</style>
