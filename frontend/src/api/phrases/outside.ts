/** Programs that are reached by bot or by window. */
export const outside = {
  'Your own checkout changed while {} was at work outside the sandbox: {}. If that was not you, look at `git status` and `git log` there.':
    '{} 在沙箱之外工作期间，你自己的工作区发生了变化：{}。如果不是你改的，请在那里查看 `git status` 和 `git log`。',
  'Hand this task to {}? It is to work in {}.': '要把任务交给 {} 吗？它将在 {} 中工作。',
  '{} by a post to {}': '{}（通过向 {} 发送请求）',
  '{} by mentioning it in the Feishu group {}': '{}（在飞书群 {} 中提及它）',
  '{} by a Feishu message in your name': '{}（以你的名义发送飞书消息）',
  '{} by typing into its window (leave the keyboard and mouse alone for a few seconds)':
    '{}（在它的窗口中自动输入，这几秒请不要动键盘和鼠标）',
  '{} by a message that you paste yourself, since this desktop runs Wayland':
    '{}（桌面使用 Wayland，需要你自己粘贴消息）',
  "It runs outside Troika's sandbox, may ask you nothing, and cannot be stopped from here. `unattended: true` on {} skips this question.":
    '它在 Troika 的沙箱之外运行，可能不会向你请示，也无法从这里停止。给 {} 设置 `unattended: true` 可跳过此询问。',
  '{} gave no result for task {} and may still be working in the folder that is needed now. Has it stopped?':
    '{} 没有给出任务 {} 的结果，可能仍在现在要用的文件夹中工作。',
  'Stop it in its own window or chat, then allow this. The earlier work is saved first.':
    '请先在它自己的窗口或聊天中停止它，再继续。之前的改动会先保存。',
  'Troika cannot type for you': 'Troika 无法替你输入',
  "this desktop runs Wayland, which lets no program find another's window or check its focus. {}":
    '桌面使用 Wayland，程序无法查找其他程序的窗口。{}',
  'Copy this': '请复制下面的内容',
  'This is on your clipboard': '下面的内容已在剪贴板中',
  'paste it into {} and send it:': '粘贴到 {} 中并发送：',
  'Allow this once you have sent it. Deny it if you will not.': '发送之后请继续；如果不打算发送，请拒绝。',
  'Sent to {}. Waiting for its result.': '已发送给 {}，正在等待结果。',
  'Waiting again for {}. Nothing is sent a second time.': '继续等待 {}，不会重复发送。',
  'Still waiting, since this is not a result': '仍在等待，因为这不是有效的结果',
  'You confirmed that the program has stopped.': '你已确认程序停止。',
  'none: the program runs outside Troika': '无：程序在 Troika 之外运行',
  'you declined to hand this to {}, so nothing was sent': '你拒绝了交给 {}，因此没有发送',
  '`troika resume` asks again, and `troika retry` tries another pair':
    '点`troika resume`会再次询问，点`troika retry`可换一个组合',
  'task {} is still waiting for it': '任务 {} 仍在等待它',
  'use `troika cancel` on that first': '请先在该任务上点`troika cancel`',
  '{} cannot run': '{} 无法运行',
  'you have not let Troika send as you yet: run `troika outside setup {}`':
    '你还没有授权 Troika 以你的名义发送：请在“设置 → 执行器”中设置 {}',
  'it has no app to send with: run `troika pair feishu`, or set adapters.{}.app':
    '没有可用于发送的应用：请在“设置 → 手机”中配对飞书，或设置 adapters.{}.app',
  "it names no chat: set adapters.{}.chat to the chat's id, which starts with oc_":
    '没有指定会话：请把 adapters.{}.chat 设为以 oc_ 开头的会话 ID',
  'there is no desktop here, since DISPLAY is not set': '没有设置 DISPLAY，这里没有桌面',
  'send the task from your desktop session': '请从桌面会话中发送任务',
  'no window {} is open': '没有打开窗口 {}',
  'open it, or correct the find step': '请打开它，或修正 find 步骤',
  'macOS does not let Troika drive other programs': 'macOS 不允许 Troika 控制其他程序',
  'allow it under System Settings, Privacy & Security, in both Accessibility and Automation':
    '请在“系统设置 → 隐私与安全性”的“辅助功能”和“自动化”中允许',
  'Only if you will use `troika doctor --live`, open {} as a workspace in the program.':
    '仅当你要试运行小任务时，才需要在程序中把 {} 作为工作区打开。',
  'Open {} as a workspace in the program, and let it work there. Every task of this repository comes in that folder.':
    '在程序中把 {} 作为工作区打开，并允许它在其中工作。这个仓库的每个任务都会放在该文件夹。',
  'Keep its window open and the screen unlocked when you send a task.': '发送任务时，请保持它的窗口打开、屏幕未锁定。',
  "Leave that workspace selected: a new task starts in the current one. Or set `bin` to ZCode's program, and Troika opens it each time.":
    '请保持选中该工作区：新任务会在当前工作区中开始。也可以把 `bin` 设为 ZCode 的程序，由 Troika 每次打开。',
  'Leave Kimi in a mode that can edit local files.': '请让 Kimi 保持在可以编辑本地文件的模式。',
  'In WeChat, double-click the chat with {} so that it has a window of its own, and leave its message box empty.':
    '在微信中双击与 {} 的聊天，让它成为独立窗口，并保持输入框为空。',
  'Have the bot work in that folder': '让机器人在该文件夹中工作',
  "for ZCode's, send it /workspace and pick the folder.": '如果是 ZCode 的机器人，请发送 /workspace 并选择该文件夹。',
  'Give the app {} the user scopes im:message, im:message.send_as_user and offline_access, and publish it.':
    '给应用 {} 开通用户权限 im:message、im:message.send_as_user 和 offline_access，并发布。',
  "Bind ZCode's bot to yourself with /bind, and allow it that workspace. In a private chat it asks before no tool.":
    '用 /bind 把 ZCode 的机器人绑定到你自己，并允许它使用该工作区。在私聊中它使用任何工具都不会先询问。',
  'Add the app {} and the bot to the group.': '把应用 {} 和机器人都加入群聊。',
  "Give the bot's own app the scope im:message.group_at_msg.include_bot:readonly, or it hears no other bot.":
    '给机器人自己的应用开通权限 im:message.group_at_msg.include_bot:readonly，否则它收不到其他机器人的消息。',
  "In the group, @ ZCode's bot with /enable, then with /workspace to pick that folder. After five messages from bots it waits for a person to write.":
    '在群里 @ ZCode 的机器人发送 /enable，再发送 /workspace 选择该文件夹。连续收到五条机器人消息后，它会等到有人发言才继续。',
}
