<script lang="ts">
  import type { MarkedToken, Token } from 'marked'
  import ExternalLink from '../ui/ExternalLink.svelte'
  import Fence from './Fence.svelte'
  import { unescape } from './parse'
  import Tokens from './Tokens.svelte'

  let { tokens }: { tokens: Token[] } = $props()
  const known = $derived(tokens as MarkedToken[])
</script>

{#each known as token, index (index)}
  {#if token.type === 'paragraph' || token.type === 'heading'}
    <p class={token.type}><Tokens tokens={token.tokens} /></p>
  {:else if token.type === 'text'}
    {#if token.tokens}<Tokens tokens={token.tokens} />{:else}{unescape(token.text)}{/if}
  {:else if token.type === 'strong' || token.type === 'em' || token.type === 'del' || token.type === 'blockquote'}
    <svelte:element this={token.type}><Tokens tokens={token.tokens} /></svelte:element>
  {:else if token.type === 'code'}
    <Fence text={token.text} label={token.lang} />
  {:else if token.type === 'codespan'}
    <code>{token.text}</code>
  {:else if token.type === 'link'}
    <ExternalLink href={token.href}><Tokens tokens={token.tokens} /></ExternalLink>
  {:else if token.type === 'image'}
    <ExternalLink href={token.href}>{token.text || token.href}</ExternalLink>
  {:else if token.type === 'list'}
    <svelte:element this={token.ordered ? 'ol' : 'ul'} start={token.start || undefined}>
      {#each token.items as item, index (index)}<li><Tokens tokens={item.tokens} /></li>{/each}
    </svelte:element>
  {:else if token.type === 'checkbox'}
    {token.checked ? '☑ ' : '☐ '}
  {:else if token.type === 'table'}
    <table>
      <tbody>
        {#each [token.header, ...token.rows] as row, index (index)}
          <tr>
            {#each row as cell, column (column)}
              <svelte:element this={cell.header ? 'th' : 'td'} style:text-align={cell.align ?? 'left'}>
                <Tokens tokens={cell.tokens} />
              </svelte:element>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  {:else if token.type === 'br' || token.type === 'hr'}
    <svelte:element this={token.type} />
  {:else if token.type === 'escape'}
    {token.text}
  {:else if token.type === 'html'}
    <span class="prose">{token.raw}</span>
  {/if}
{/each}
