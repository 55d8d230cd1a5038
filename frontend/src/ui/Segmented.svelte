<!-- @component One choice among a few, all in view. -->
<script lang="ts">
  interface Props {
    label: string
    /** Each value's title. */
    options: Record<string, string>
    value: string
    onchange: (value: string) => void
  }

  let { label, options, value, onchange }: Props = $props()
  const name = $props.id()
</script>

<div role="radiogroup" aria-label={label}>
  {#each Object.entries(options) as [option, title] (option)}
    <label>
      <input type="radio" {name} checked={option === value} onchange={() => onchange(option)} />
      {title}
    </label>
  {/each}
</div>

<style>
  div {
    display: inline-flex;
    flex: none;
    padding: 2px;
    border-radius: var(--radius);
    background: var(--hover);
  }
  label {
    position: relative;
    padding: 0 10px;
    border-radius: var(--radius-sm);
    color: var(--muted);
    font-size: var(--text-sm);
    line-height: 24px;
    white-space: nowrap;
  }
  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    opacity: 0;
    cursor: pointer;
  }
  label:has(:checked) {
    background: var(--thumb);
    color: var(--text);
    box-shadow: var(--shadow);
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent-text);
  }
</style>
