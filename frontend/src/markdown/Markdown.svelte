<!-- @component Markdown, built from tokens and never from HTML. Raw HTML shows as text, and no image is fetched. -->
<script lang="ts">
  import { parse } from './parse'
  import Tokens from './Tokens.svelte'

  let { text }: { text: string } = $props()
  const tokens = $derived(parse(text))
</script>

<div class="markdown">
  {#if tokens}<Tokens {tokens} />{:else}<p class="prose">{text}</p>{/if}
</div>

<style>
  .markdown {
    font-size: var(--text-lg);
    line-height: 1.6;
    overflow-wrap: anywhere;
  }
  .markdown :global {
    :is(p, ul, ol, blockquote, table, hr, .heading, .fence):not(:first-child) {
      margin-top: 10px;
    }
    ul,
    ol {
      padding-left: 22px;
    }
    li + li,
    li > :is(ul, ol):not(:first-child) {
      margin-top: 2px;
    }
    :not(pre) > code {
      padding: 1px var(--s1);
      border-radius: var(--radius-sm);
      background: var(--hover);
    }
    blockquote {
      padding-left: var(--s3);
      border-left: 2px solid var(--border-strong);
      color: var(--muted);
    }
    hr {
      border: 0;
      border-top: var(--line);
    }
    table {
      border-collapse: collapse;
      font-size: var(--text-md);
    }
    th,
    td {
      padding: var(--s1) var(--s3);
      border: var(--line);
    }
    th,
    .heading {
      font-weight: 600;
    }
  }
</style>
