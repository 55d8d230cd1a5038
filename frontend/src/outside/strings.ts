import { plural, strings } from '../lib/i18n'

export const t = strings({
  title: ['Bots and windows', '机器人与窗口'],
  hint: [
    'Reach a program that has no command line, by its chat bot or its window.',
    '通过聊天机器人或窗口，使用没有命令行的程序。',
  ],
  addTitle: ['Add a bot or window', '添加机器人或窗口'],
  warning: [
    'It runs outside the sandbox, may ask you nothing, and cannot be stopped from here.',
    '它在沙箱之外运行，可能不会向你请示，也无法从这里停止。',
  ],
  untested: ['None of these has been tried against the real program.', '这些方式都还没有用真实的程序验证过。'],
  wechatChat: ['The bot’s name in WeChat', '机器人在微信中的名称'],
  feishuChat: ['The id of your chat with the bot', '你与机器人的会话 ID'],

  setUp: [(name: string) => `Set up ${name}`, (name) => `设置 ${name}`],
  steps: ['Do these once for the repository', '每个仓库只需设置一次'],
  noSteps: ['Nothing needs setting up.', '无需任何设置。'],
  signIn: ['Sign in, so that Troika can send as you.', '请登录，以便 Troika 以你的名义发送消息。'],
  openSignIn: ['Open the sign-in page', '打开登录页面'],
  signedIn: ['Signed in.', '已登录。'],
  unattended: ['Send without asking', '发送前不再询问'],
  unattendedHint: ['Otherwise Troika asks before each message.', '否则每条消息发送前 Troika 都会先问你。'],
  left: ['After a stop or a timeout', '任务停止或超时之后'],
  leftHint: [
    'Its folder is kept until you say that the program has stopped.',
    '在你确认程序已停止之前，它的文件夹会一直保留。',
  ],
  removeTitle: ['Remove it from the config', '从配置中移除'],
  removeHint: ['Its tasks and their work stay.', '它的任务和改动都会保留。'],
  confirmRemove: [(name: string) => `Remove ${name}?`, (name) => `移除 ${name}？`],
  confirmRemoveHint: ['All its settings are deleted from your config file.', '它的全部设置都会从你的配置文件中删除。'],
  stopped: ['It has stopped', '它已停止'],
  freed: [
    (n: number) =>
      n
        ? `The work of ${plural(n, 'task')} is saved, and the folder is free.`
        : 'No task of this repository was left with it.',
    (n) => (n ? `${n} 个任务的改动已保存，文件夹已释放。` : '这个仓库没有任务留在它那里。'),
  ],
})

export const presetNames = strings({
  'zcode-window': ['ZCode’s window', 'ZCode 的窗口'],
  'kimi-window': ['Kimi’s window', 'Kimi 的窗口'],
  'wechat-bot': ['A bot in WeChat, through the WeChat window', '微信里的机器人（通过微信窗口）'],
  'zcode-bot': ['ZCode’s bot in Feishu', 'ZCode 的飞书机器人'],
})
