/** What the engine asks, and who answered. */
export const requests = {
  'Let {} work on {}? Its code will be sent to {}.': '允许 {} 处理 {} 吗？代码将发送给 {}。',
  'an unknown vendor': '未知厂商',
  '{} is on your subscription. Go on with {}, which bills by the token?':
    '{} 走的是你的订阅。要改用按量计费的 {} 继续吗？',
  '{} bills by the token. Let Troika spend up to {} a day on it?':
    '{} 按量计费。允许 Troika 每天在它上面最多花费 {} 吗？',
  '{} has used up its subscription quota. Go on with extra usage, which is billed?':
    '{} 的订阅额度已用尽。要使用另行计费的额外用量继续吗？',
  'This command requires approval': '这条命令需要你批准',
  'rule: {}': '规则：{}',
  'a configured check': '已配置的检查',
  'a read-only command': '只读命令',
  'inside the working tree': '在工作树之内',
  'sandboxed commands are allowed for this task': '此任务已允许沙箱内的命令',
  'this run is read-only': '本次运行为只读',
  'that request was withdrawn, since its harness has stopped': '执行器已停止，该请求已撤回',
  'that request was already allowed by {} ({})': '该请求已由 {}（{}）允许',
  'that request was already denied by {} ({})': '该请求已由 {}（{}）拒绝',
  'this request can only be allowed once': '此请求只能单次允许',
  'task {} is in state {} and has no request waiting': '任务 {} 的状态是“{state}”，没有待处理的请求',
}
