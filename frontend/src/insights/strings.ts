import { plural, strings } from '../lib/i18n'

export const t = strings({
  period: ['Period', '时间范围'],
  days: [(n: number) => plural(n, 'day'), (n) => `${n} 天`],
  spent: ['Spent', '花费'],
  subscription: [
    (amount: string) => `${amount} of it is subscription use at list price`,
    (amount) => `其中 ${amount} 为订阅用量按标价折算`,
  ],
  prices: [(date: string) => `At the prices of ${date}`, (date) => `按 ${date} 的价格计算`],
  tokens: ['Tokens', 'Token 用量'],
  tokensDetail: [
    (input: string, output: string) => `${input} in, ${output} out`,
    (input, output) => `输入 ${input}，输出 ${output}`,
  ],
  savings: ['Estimated savings, all time', '估算的累计节省'],
  range: [(low: string, high: string) => `90% range: ${low} to ${high}`, (low, high) => `90% 区间：${low} 至 ${high}`],
  against: [
    (tasks: number, pair: string) => `against sending all ${plural(tasks, 'task')} to ${pair}`,
    (tasks, pair) => `对比把全部 ${tasks} 个任务交给 ${pair}`,
  ],
  noSavings: ['Not enough evidence yet', '证据还不够'],

  byDay: ['Spend by day', '每日花费'],
  metered: ['Metered', '按量计费'],
  covered: ['Subscription, at list price', '订阅（按标价折算）'],
  byPair: ['By harness and model', '按执行器和模型'],
  byRepo: ['By repository', '按仓库'],
  quotas: ['Subscription quota used', '订阅额度用量'],
  resets: [(time: string) => `resets ${time}`, (time) => `${time} 重置`],

  wins: ['Who wins', '胜率表'],
  winsHint: [
    'The chance that a first attempt is right, with its 90% range. Old results count for less.',
    '首次尝试就做对的概率及其 90% 区间。越早的结果权重越低。',
  ],
  kind: ['Kind of task', '任务类型'],
  allKinds: ['All kinds', '全部类型'],
  success: ['Estimated success', '估算成功率'],
  record: ['Won', '获胜'],
  noWins: ['Routing has learned nothing yet.', '路由还没有学到任何东西。'],
  reset: ['Reset…', '重置…'],
  resetTitle: ['Forget what routing has learned?', '清除路由已学到的内容？'],
  resetHint: [
    'Choices start again from the built-in priors. Your tasks and the bill stay.',
    '之后的选择将从内置先验重新开始。任务记录和账单会保留。',
  ],
  forget: ['Forget', '清除'],

  empty: ['Nothing to show yet', '暂时还没有数据'],
  emptyHint: [
    'As tasks finish, this shows which harness wins, what you spend and what routing saves.',
    '任务完成后，这里会显示哪个执行器更胜一筹、你的花费，以及路由省下了多少。',
  ],
})
