// A small project and a story to tell with it, for screenshots.

export const before = {
  'package.json': '{ "name": "storefront", "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/http/client.js': `import { ApiError } from './errors.js'

const BASE_URL = process.env.API_URL ?? 'https://api.example.test'
const TIMEOUT_MS = 5000

/** Sends one request to the payments API and returns its JSON. */
export async function request(path, { method = 'GET', body } = {}) {
  const response = await fetch(new URL(path, BASE_URL), {
    method,
    headers: { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
  if (!response.ok) throw new ApiError(response.status)
  return response.json()
}

export const getOrder = (id) => request(\`/orders/\${id}\`)

export const listOrders = (page = 1) => request(\`/orders?page=\${page}\`)

export const getCustomer = (id) => request(\`/customers/\${id}\`)

export const listRefunds = (order) => request(\`/orders/\${order}/refunds\`)

export function charge(order, amount) {
  return request('/charges', { method: 'POST', body: { order, amount } })
}
`,
  'src/http/errors.js': `export class ApiError extends Error {
  constructor(status) {
    super(\`The payments API answered \${status}\`)
    this.status = status
  }
}
`,
}

export const after = {
  'src/http/client.js': before['src/http/client.js']
    .replace("errors.js'\n", "errors.js'\nimport { withRetry } from './retry.js'\n")
    .replace('5000', '8000')
    .replace('body } = {}', 'body, key } = {}')
    .replace("'application/json' }", "'application/json', 'idempotency-key': key }")
    .replace(
      "  return request('/charges', { method: 'POST', body: { order, amount } })",
      "  // One key for every try, so that a retry can never charge twice.\n  const key = crypto.randomUUID()\n  return withRetry(() => request('/charges', { method: 'POST', body: { order, amount }, key }))",
    ),
  'src/http/retry.js': `import { setTimeout as sleep } from 'node:timers/promises'

const RETRYABLE = new Set([429, 502, 503, 504])

/** Runs send again after a passing failure, waiting twice as long each time. */
export async function withRetry(send, { tries = 4, delay = 200 } = {}) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send()
    } catch (error) {
      if (attempt === tries || !RETRYABLE.has(error.status)) throw error
      await sleep(delay * 2 ** attempt * Math.random())
    }
  }
}
`,
  'test/retry.test.js': `import assert from 'node:assert'
import test from 'node:test'
import { withRetry } from '../src/http/retry.js'

test('gives up after four tries', async () => {
  let calls = 0
  const send = () => Promise.reject({ status: 503, call: calls++ })
  await assert.rejects(withRetry(send, { delay: 1 }))
  assert.equal(calls, 4)
})
`,
}

export const leafIds = ['store', 'login', 'guard', 'cleanup']
export const leafNeeds = [[], ['store'], ['store'], ['login', 'guard']]

export const stories = {
  en: {
    task: 'Retry failed charges with backoff, and never charge twice',
    plan: 'I will look at how requests are sent first.',
    summary:
      'Retry failed charges with backoff\n\n- `withRetry` tries up to **four** times on 429 and 5xx, with jitter.\n- Every try of one charge shares an idempotency key.\n\n```js\nawait withRetry(() => request(path), { tries: 4 })\n```',
    comment: 'GET requests have no key, so this sends "undefined". Only set the header when there is one.',
    waiting: 'Upgrade the date library and fix what breaks',
    running: 'Add pagination to the orders page',
    failed: 'Make the flaky checkout test reliable',
    leaves: ['Add a token store', 'Issue a token at login', 'Accept tokens in the guard', 'Remove sessions'],
    draft: 'Fix the rounding of refunds in @src/http/client.js and add a test',
    done: [
      'Fix the typo in the welcome email',
      'Add an index for order search',
      'Fix the empty cart badge',
      'Document the webhook format',
      'Refactor the price helpers',
      'Add tests for coupons',
    ],
  },
  zh: {
    task: '扣款失败时按退避策略重试，且绝不重复扣款',
    plan: '我先看看请求是怎么发送的。',
    summary:
      '扣款失败时按退避策略重试\n\n- 遇到 429 和 5xx 时，`withRetry` 最多尝试**四**次，并带随机抖动。\n- 同一笔扣款的每次尝试共用一个幂等键。\n\n```js\nawait withRetry(() => request(path), { tries: 4 })\n```',
    comment: 'GET 请求没有 key，这里会发出 "undefined"。请只在有 key 时设置这个请求头。',
    waiting: '升级日期库并修复不兼容之处',
    running: '给订单页加上分页',
    failed: '修复不稳定的结账测试',
    leaves: ['添加令牌存储', '登录时签发令牌', '在鉴权中接受令牌', '移除会话机制'],
    draft: '修复 @src/http/client.js 中退款金额的舍入问题，并补上测试',
    done: [
      '修复欢迎邮件里的错别字',
      '为订单搜索添加索引',
      '修复空购物车的角标',
      '补充 Webhook 格式文档',
      '重构价格计算函数',
      '为优惠券补充测试',
    ],
  },
}
