<!-- @component A line in the rail for each chat that is not getting its messages. -->
<script lang="ts">
  import { feed } from '../api/feed.svelte'
  import { translate } from '../lib/i18n'
  import { href } from '../lib/place.svelte'
  import Icon from '../ui/Icon.svelte'
  import { chats, inTrouble } from './chats.svelte'
  import { chatNames, t } from './strings'

  $effect(() => {
    if (feed.connections) void chats.refresh()
  })

  $effect(() => chats.follow())
</script>

<svelte:window onfocus={chats.refresh} />

{#each chats.all?.filter(inTrouble) ?? [] as chat (chat.channel)}
  <a class="item" href={href('settings', 'phone')}>
    <Icon name="warning" tone={chat.held ? 'warn' : 'bad'} />
    <span class="clip">{t.trouble(translate(chatNames, chat.channel))}</span>
  </a>
{/each}
