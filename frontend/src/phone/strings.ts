import { plural, strings } from '../lib/i18n'

export const t = strings({
  phone: ['Phone', '手机'],
  hint: [
    'Send tasks, answer approvals and land changes from a chat. Only you are heard, and the phone stays quiet while you are at this window.',
    '在聊天里发送任务、处理审批、合入改动。只听从你本人的消息；你在使用这个窗口时，手机不会被打扰。',
  ],
  awake: [
    'Troika answers from this computer, so it must be awake and online.',
    'Troika 在这台电脑上运行，电脑需要保持唤醒并联网。',
  ],
  pair: ['Pair', '配对'],
  pairAgain: ['Pair again', '重新配对'],
  pairWith: [(chat: string) => `Pair ${chat}`, (chat) => `配对${chat}`],
  unpair: ['Unpair', '解除配对'],
  unpairFrom: [(chat: string) => `Unpair ${chat}?`, (chat) => `解除与${chat}的配对？`],
  unpairHint: [
    'Troika stops listening to it, and deletes the secret that pairing stored and any unsent messages.',
    'Troika 将不再接收它的消息，并删除配对时保存的密钥和未发出的消息。',
  ],
  paired: [
    (chat: string) => `${chat} is paired. Send the bot a task.`,
    (chat) => `${chat}已配对，给机器人发一个任务吧。`,
  ],

  how: ['How to pair', '配对方式'],
  byCode: ['Create an app by QR code', '扫码创建应用'],
  byApp: ['Use an existing app', '使用已有应用'],
  byCodeHint: [
    'Scanning creates a bot of your own, with the permissions that Troika needs.',
    '扫码后会创建一个属于你的机器人，并带上 Troika 需要的权限。',
  ],
  oneBot: [
    'A WeChat account binds one bot only. Pairing disconnects any other, such as ZCode’s.',
    '一个微信账号只能绑定一个机器人。配对会断开已绑定的其他机器人，例如 ZCode 的。',
  ],
  service: ['Service', '服务'],
  appID: ['App ID', 'App ID'],
  appSecret: ['App secret', 'App Secret'],
  appHint: [
    'It needs a bot, and messages and card callbacks over a long connection.',
    '应用需要启用机器人，并通过长连接订阅消息事件和卡片回调。',
  ],
  showCode: ['Show the QR code', '显示二维码'],
  connect: ['Connect', '连接'],
  code: ['QR code', '二维码'],
  scan: ['Scan this with the app on your phone.', '请用手机上的应用扫描。'],
  openLink: ['Or open the link', '或打开链接'],
  confirm: ['Scanned. Confirm it on the phone.', '已扫码，请在手机上确认。'],
  digits: ['The digits that the phone shows', '手机上显示的数字'],
  greet: ['From your own account, send the bot this message:', '请用你自己的账号给机器人发送这条消息：'],

  held: [
    (n: number) =>
      `${plural(n, 'message')} held, since WeChat lets a bot send only a few. Write to the bot to get the rest.`,
    (n) => `有 ${n} 条消息暂未发出：微信限制了机器人的发送次数。给机器人发一条消息即可接收。`,
  ],
  undelivered: [(n: number) => `${plural(n, 'message')} not delivered yet.`, (n) => `有 ${n} 条消息尚未送达。`],
  failed: ['A delivery failed.', '有消息发送失败。'],
  trouble: [(chat: string) => `${chat}: not delivering`, (chat) => `${chat}：消息未送达`],
})

export const chatNames = strings({ feishu: ['Feishu', '飞书'], wechat: ['WeChat', '微信'] })

export const chatHints = strings({
  feishu: ['Cards with buttons, in Feishu or Lark', '带按钮的卡片，支持飞书和 Lark'],
  wechat: ['Text with numbered replies', '文字消息，回复数字即可操作'],
})

export const linkNames = strings({
  unpaired: ['Not paired', '未配对'],
  connecting: ['Connecting', '连接中'],
  connected: ['Connected', '已连接'],
  failing: ['Not connected', '未连接'],
})
