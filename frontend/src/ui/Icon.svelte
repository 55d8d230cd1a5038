<script lang="ts">
  import { icons, type IconName } from './icons'

  let { name, size = 16, tone }: { name: IconName; size?: number; tone?: string } = $props()
</script>

<svg class={[tone, { spin: name === 'spinner' }]} width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
  <path d={icons[name]} />
</svg>

<style>
  svg {
    flex: none;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.4;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .spin {
    /* Steps, since a task may run for an hour and each frame costs a repaint. */
    animation: spin 1.2s steps(12) infinite;
  }
  @keyframes spin {
    to {
      transform: rotate(1turn);
    }
  }
</style>
