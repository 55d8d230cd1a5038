<!-- @component A plan's leaves and what each needs. Only what is near the viewport is drawn. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import type { Leaf, LeafState } from '../api/types'
  import { offer } from '../lib/commands.svelte'
  import { pairName } from '../lib/format'
  import Icon from '../ui/Icon.svelte'
  import type { IconName } from '../ui/icons'
  import { box, edge, layOut, type Node } from './layout'
  import { leafStates, t } from './strings'

  let { leaves, chosen, onchoose }: { leaves: Leaf[]; chosen?: string; onchoose: (id: string) => void } = $props()

  const looks: Record<LeafState, [IconName, string]> = {
    pending: ['ring', 'muted'],
    ready: ['clock', 'muted'],
    running: ['spinner', 'accent'],
    done: ['passed', 'good'],
    failed: ['failed', 'bad'],
    paused: ['paused', 'warn'],
    skipped: ['dropped', 'muted'],
  }
  const { nodes, width, height } = $derived(layOut(leaves))
  let viewport: HTMLElement
  let [left, top] = $state([0, 0])

  const near = ({ x, y }: Node) => Math.abs(x - left) < innerWidth + box.width && Math.abs(y - top) < innerHeight
  const edges = (wanted: (node: Node) => boolean) =>
    nodes
      .flatMap((to) =>
        to.needs
          .filter((from) => (near(from) || near(to)) && (wanted(from) || wanted(to)))
          .map((from) => edge(from, to)),
      )
      .join('')

  function step(by: number) {
    const next = nodes[nodes.findIndex(({ leaf }) => leaf.id === chosen) + by]
    if (next) onchoose(next.leaf.id)
  }

  const chosenId = $derived(chosen)
  $effect(() => {
    const id = chosenId
    const node = untrack(() => nodes).find(({ leaf }) => leaf.id === id)
    if (!node) return
    const within = (scrolled: number, at: number, room: number) => Math.max(at - room + 20, Math.min(scrolled, at - 20))
    viewport.scrollTo(
      within(viewport.scrollLeft, node.x, viewport.clientWidth - box.width),
      within(viewport.scrollTop, node.y, viewport.clientHeight - box.height),
    )
  })

  offer(() => [
    { title: t.next, icon: 'latest', shortcut: 'j', run: () => step(1) },
    { title: t.previous, icon: 'send', shortcut: 'k', run: () => step(-1) },
  ])
</script>

<section
  aria-label={t.graph}
  bind:this={viewport}
  onscroll={() => ([left, top] = [viewport.scrollLeft, viewport.scrollTop])}
>
  <div style:width="{width}px" style:height="{height}px">
    <svg aria-hidden="true">
      <path d={edges(() => true)} />
      <path class="chosen" d={edges(({ leaf }) => leaf.id === chosen)} />
    </svg>
    {#each nodes.filter(near) as { leaf, x, y } (leaf.id)}
      <button
        class="card"
        style:translate="{x}px {y}px"
        style:width="{box.width}px"
        style:height="{box.height}px"
        title={leaf.title}
        aria-pressed={leaf.id === chosen}
        onclick={() => onchoose(leaf.id)}
      >
        <Icon name={looks[leaf.state][0]} tone={looks[leaf.state][1]} />
        <bdi class="title clip">{leaf.title}</bdi>
        <span class="small muted clip">
          {leaf.id} · {leafStates[leaf.state]}{leaf.adapter
            ? ` · ${pairName({ adapter: leaf.adapter, model: '' })}`
            : ''}
        </span>
      </button>
    {/each}
  </div>
</section>

<style>
  section {
    flex: 0 1 auto;
    min-height: 0;
    max-height: 40vh;
    overflow: auto;
  }
  div {
    position: relative;
    margin-inline: auto;
  }
  svg {
    position: absolute;
    overflow: visible;
    width: 1px;
    height: 1px;
    fill: none;
    stroke: var(--border-control);
    stroke-width: 1.25;
  }
  .chosen {
    stroke: var(--accent-text);
  }
  button {
    position: absolute;
    display: grid;
    grid-template-columns: 16px minmax(0, 1fr);
    align-content: center;
    align-items: center;
    column-gap: var(--s2);
    padding-inline: 10px;
    box-shadow: var(--shadow);
  }
  button:hover {
    border-color: var(--border-strong);
  }
  button[aria-pressed='true'] {
    border-color: var(--accent-text);
  }
  .title {
    font-weight: 500;
  }
  span {
    grid-column: 2;
  }
</style>
