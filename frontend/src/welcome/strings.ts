import { strings } from '../lib/i18n'

export const t = strings({
  repoTitle: ['Choose a repository', '选择一个仓库'],
  repoHint: [
    'Each task works on a throwaway copy. Your own files change only when you land one.',
    '每个任务都在一份临时副本上工作。只有在你合入时，你的文件才会改变。',
  ],
  harnesses: ['Harnesses on this computer', '这台电脑上的执行器'],
  harnessesHint: [
    'Troika drives each vendor’s own coding tool, with the login that you already have. One is enough.',
    'Troika 直接驱动各家厂商自己的编程工具，沿用你已有的登录。有一个就够用。',
  ],
  lookAgain: ['Look again', '重新检测'],
  loggedIn: ['Logged in', '已登录'],
  loggedOut: ['Not logged in', '未登录'],
  found: ['Found', '已找到'],
  missing: ['Not found', '未找到'],
  outside: ['Outside the sandbox', '在沙箱之外'],
  untested: ['Untested', '未经验证'],
  others: [(n: number) => `${n} more that you could install`, (n) => `还可以安装 ${n} 个`],
  quota: [(used: string) => `${used} of quota used`, (used) => `额度已用 ${used}`],
})

export const billingNames = strings({
  metered: ['Pay per token', '按量计费'],
  subscription: ['Subscription', '订阅'],
  free: ['Free', '免费'],
})
