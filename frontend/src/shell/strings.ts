import { strings } from '../lib/i18n'

export const t = strings({
  palette: ['Command palette', '命令面板'],
  paletteHint: ['Run a command or find a task…', '运行命令或查找任务…'],
  commands: ['Commands', '命令'],
  nothing: ['Nothing matches.', '没有匹配项。'],
  light: ['Use the light theme', '使用浅色主题'],
  dark: ['Use the dark theme', '使用深色主题'],
  otherLanguage: ['切换到简体中文 (Chinese)', 'Switch to English（英文）'],
  offline: ['The engine is not answering. Reconnecting…', '引擎没有响应，正在重新连接…'],
  locked: ['This page needs its key', '此页面需要访问密钥'],
  lockedHint: [
    'Open the whole address that “troika web” printed. Each start has a new one.',
    '请打开 “troika web” 输出的完整地址。每次启动都会生成新地址。',
  ],
  crashed: ['This screen ran into a fault', '此页面出错了'],
})
