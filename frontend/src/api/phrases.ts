/**
 * The engine's everyday sentences in Chinese. `{}` stands for any text, which is translated in turn;
 * the Chinese takes those in order. A test fails when the engine no longer says one of these.
 */
export const phrases: Record<string, string> = {
  '{}: about {}% to succeed{}': '{}：成功率约 {}%{}',
  ' for {} ({})': '，费用约 {}（{}）',
  ' ({})': '（{}）',
  'no record yet': '暂无记录',
  'from 1 task': '基于 1 个任务',
  'from {} tasks': '基于 {} 个任务',
  'Your choice': '你的选择',
  'your choice': '你的选择',
  'A fallback of {}': '{}的备选',
  'Sent here by {}': '由{}指定',
  'The favourite of {}': '{}的首选',
  'rule {} ({})': '规则 {}（{}）',
  "The classifier's pick in a close call": '难分高下，由分类模型选定',
  'The best left after {}': '{} 之后的最佳选择',
  'The only pair that can take this task': '唯一能接这个任务的组合',
  'Starting strong, since no checks would catch a mistake': '没有检查能发现错误，所以直接用强的',
  'Starting cheap, since the checks guard the result': '有检查把关，所以先用便宜的',
  'The best value for this task ({})': '这个任务性价比最高的选择',
  '{} is next if the checks fail': '若检查失败则改用 {}',
  'the record so far overturns the favourite, {}': '目前的记录推翻了首选 {}',
  'picked to learn more of it': '选它是为了积累更多记录',
  'no pair can take this task. {}': '没有组合能接这个任务。{}',
  '{} fixes the route, which cannot run. {}': '{}指定的路由无法运行。{}',
  'no harness is installed or set up: run troika doctor to see how to install one':
    '还没有安装或配置任何执行器，请在“设置 → 执行器”中查看安装方法',
  'no harness is installed and logged in; install one, log in to it, and run `troika doctor` again':
    '还没有已安装并登录的执行器。请安装一个并登录，然后重新检测',
  'already tried on this task': '已在此任务上尝试过',
  'outside the route that is fixed for this task': '不在此任务指定的路由之内',
  'it cannot take images: send the task without them, or use a harness that can':
    '不支持图片：请去掉图片，或换用支持图片的执行器',
  '{} is not among the vendors that may see the code: add it to vendors to allow it': '{} 不在允许查看代码的厂商之列',
  'its quota is used up: try again in {}': '额度已用尽，请在 {} 后重试',
  'this route is untested: prove it with troika doctor --live, or name it with --adapter':
    '此路由未经验证：请在设置中试运行，或手动选择它',
  'about {}, over the budget of {}': '约 {}，超出预算 {}',
  'about {}, over the deadline of {}': '约 {}，超出时限 {}',
  '{} is not installed': '{} 未安装',
  'install it with `{}`': '安装命令：`{}`',

  'Let {} work on {}? Its code will be sent to {}.': '允许 {} 处理 {} 吗？代码将发送给 {}。',
  '{} is on your subscription. Go on with {}, which bills by the token?':
    '{} 走的是你的订阅。要改用按量计费的 {} 继续吗？',
  '{} bills by the token. Let Troika spend up to {} a day on it?':
    '{} 按量计费。允许 Troika 每天在它上面最多花费 {} 吗？',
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
  'Allow this once you have sent it. Deny it if you will not.': '发送之后请继续；如果不打算发送，请拒绝。',
  'rule: {}': '规则：{}',
  'a configured check': '已配置的检查',
  'a read-only command': '只读命令',
  'inside the working tree': '在工作树之内',
  'sandboxed commands are allowed for this task': '此任务已允许沙箱内的命令',

  'the checks failed': '检查失败',
  'The quota ran out and no other pair may take the task. It goes on at {}.':
    '额度已用尽，且没有其他组合可用。任务将在 {} 继续。',
  'Setting up: {}': '正在准备：{}',
  'Asking {} to repair its change.': '正在让 {} 修复它的改动。',
  '{} has waited long, so it is parked until you answer.': '{} 已等待很久，先挂起，你回应后会继续。',
  'Sent to {}. Waiting for its result.': '已发送给 {}，正在等待结果。',
  '{} reviewed the change. Faults found: {}.': '{} 已复核改动，发现 {} 处缺陷。',
  'the verifier found a fault in {}: {}': '复核在 {} 中发现缺陷：{}',
  'The verifier could not review the change: {}': '无法复核这项改动：{}',
  'the landing was stopped, and nothing was changed': '合入已停止，没有任何改动',
  'A note was proposed for this repository. Accept or reject it under Settings, Memory, or with `troika memory`.':
    '有一条新提议的仓库笔记。请在“设置 → 记忆”中接受或拒绝。',
  'Rewound to an earlier checkpoint.': '已回退到之前的检查点。',
  'It was not landed, since its checks could not vouch for it.': '检查无法给出结论，因此没有自动合入。',
  "This started from your uncommitted work. Only the task's own change is shown, and only that lands.":
    '任务从你未提交的改动开始。这里只显示任务自己的改动，合入的也只有这些。',
  'the engine stopped while the task was under way; `troika resume` continues it':
    '任务进行中引擎停止了，可以点“继续”接着做',
  'the work of task {} has changed since you saw it; review it again': '任务 {} 的改动在你查看之后又变了，请重新审阅',
}
