<script lang="ts">
  import type { State } from '../api/types'
  import Icon from './Icon.svelte'
  import type { IconName } from './icons'

  let { state }: { state: State } = $props()

  const looks: Record<State, [IconName, string]> = {
    queued: ['clock', 'muted'],
    running: ['spinner', 'accent'],
    checking: ['spinner', 'accent'],
    waiting: ['attention', 'warn'],
    review: ['target', 'accent'],
    answered: ['comment', 'muted'],
    landed: ['passed', 'good'],
    conflict: ['warning', 'warn'],
    failed: ['failed', 'bad'],
    cancelled: ['paused', 'muted'],
    interrupted: ['paused', 'warn'],
    discarded: ['dropped', 'muted'],
  }
</script>

<Icon name={looks[state][0]} tone={looks[state][1]} />
