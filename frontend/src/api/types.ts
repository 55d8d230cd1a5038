// Code generated from the engine's Go types by `go test ./app/api/typescript -update`. DO NOT EDIT.

export interface Operations {
  accept_note: { params: NoteRequest; result: Memory }
  answer: { params: AnswerRequest; result: Task }
  autostart: { params: AtLogin; result: AtLogin }
  blob: { params: BlobRequest; result: string | null }
  cancel: { params: Ref; result: Task }
  changes: { params: ChangesRequest; result: Changes }
  chats: { params: ChatsRequest; result: Chats }
  choose: { params: ChooseRequest; result: Task }
  configure: { params: ConfigureRequest; result: Settings }
  contents: { params: ContentsRequest; result: Content[] | null }
  delete_note: { params: NoteRequest; result: Memory }
  delete_secret: { params: Secret; result: string[] | null }
  discard: { params: Ref; result: Task }
  doctor: { params: DoctorRequest; result: Diagnosis }
  events: { params: EventsRequest; result: Timeline }
  files: { params: FilesRequest; result: string[] | null }
  forget: { params: Record<string, never>; result: Record<string, never> }
  gc: { params: Record<string, never>; result: Collected }
  init: { params: InitRequest; result: Initialized }
  land: { params: LandRequest; result: Task }
  list: { params: ListRequest; result: Listing }
  memory: { params: RepoRequest; result: Memory }
  open: { params: Ref; result: Task }
  outside_stopped: { params: OutsideRequest; result: string[] | null }
  pair: { params: PairRequest; result: Chats }
  pr: { params: LandRequest; result: Task }
  presence: { params: Record<string, never>; result: Record<string, never> }
  reject_note: { params: NoteRequest; result: Memory }
  reply: { params: ReplyRequest; result: Task }
  repositories: { params: Record<string, never>; result: string[] | null }
  repository: { params: RepoRequest; result: Repository }
  resolve: { params: Order; result: Task }
  resume: { params: Order; result: Task }
  retry: { params: RetryRequest; result: Task }
  rewind: { params: ChooseRequest; result: Task }
  route: { params: Submission; result: Decision }
  save_note: { params: NoteRequest; result: Memory }
  secrets: { params: Record<string, never>; result: string[] | null }
  set_secret: { params: Secret; result: string[] | null }
  set_up_outside: { params: OutsideRequest; result: Guide }
  settings: { params: RepoRequest; result: Settings }
  show: { params: Ref; result: Task }
  stats: { params: StatsRequest; result: Stats }
  status: { params: Record<string, never>; result: EngineStatus }
  steer_leaf: { params: LeafRequest; result: Task }
  stop: { params: StopRequest; result: EngineStatus }
  submit: { params: Submission; result: Task }
  submit_plan: { params: PlanSubmission; result: Task }
  take_over: { params: Ref; result: Task }
  trust: { params: TrustRequest; result: Trust }
  undo: { params: Ref; result: Task }
  unpair: { params: UnpairRequest; result: Chats }
  wait: { params: Ref; result: Task }
  watch: { params: WatchRequest; result: News }
}

export interface Abilities {
  approvals: boolean
  resume: boolean
  images: boolean
  tokens: boolean
  tools: boolean
}

export interface Adapter {
  kind?: string
  bin?: string
  args?: string[]
  env?: Record<string, string>
  base_url?: string
  api_key?: string
  models?: string[]
  vendor?: string
  billing?: Billing
  proxy?: string
  preset?: string
  state?: string[]
  concurrency?: number
  meter?: boolean
  network?: Network
  toolbox?: boolean
  unattended?: boolean
  model_bind_default?: string
  model_bind?: string
  capture?: string[]
  stable_tree?: boolean
  timeout_sec?: number
  message?: string
  chat?: string
  webhook_url?: string
  body_template?: Record<string, unknown>
  headers?: Record<string, string>
  sign_secret?: string
  sign?: string
  app?: ChatApp
  mention?: string
  steps?: WindowStep[]
}

export interface Answer {
  allow: boolean
  text?: string
}

export interface AnswerRequest {
  id?: string
  allow: boolean
  text?: string
  scope?: Scope
}

export interface Approval {
  id: string
  task: string
  attempt?: number
  kind: Kind
  tool: string
  detail: string
  reason?: string
  dir?: string
  paths?: string[]
  patch?: string
  options?: string[]
  routine?: boolean
  always?: string[]
  sandboxed?: boolean
  asked: string
  answer?: Answer
  by?: string
  via?: string
}

export interface AtLogin {
  on?: boolean
}

export interface Attempt {
  number: number
  adapter: string
  model: string
  vendor: string
  billing: Billing
  reason: string
  outcome: Outcome
  error?: string
  summary: string
  sandbox: string
  worktree: string
  artifacts: string
  conversation?: string
  base: Base
  revision: string
  checkpoints?: string[]
  change: Stat
  checks: Check[] | null
  verdict: Verdict
  findings?: Comment[]
  score?: number
  cost: Cost
  quota?: Quota
  hosts?: Traffic[]
  turns?: number
  approvals: number
  follow_ups: number
  repairs: number
  started: string
  worked_ms: number
}

export interface Base {
  branch: string
  head: string
  files: string
  dirty: boolean
}

export type Billing = "metered" | "subscription" | "free" | ""

export interface BlobRequest {
  id?: string
  blob: string
}

export interface Budgets {
  task?: string
  day?: string
  month?: string
  discovered_day?: string
}

export interface Candidate {
  adapter: string
  model: string
  success: number
  usd: number | null
  tasks: number
  excluded?: string
}

export interface Changes {
  revision: string
  files: File[] | null
  message: string
}

export interface ChangesRequest {
  id?: string
  attempt?: number
}

export interface Channels {
  feishu?: Feishu
  wechat?: WeChat
}

export interface ChatApp {
  id: string
  secret: string
  base_url?: string
}

export interface ChatStatus {
  channel: string
  state: Link
  owner?: string
  problem?: string
  undelivered: number
  held?: boolean
  failure?: string
  pairing?: Pairing
}

export interface Chats {
  chats: ChatStatus[] | null
  version: number
}

export interface ChatsRequest {
  after?: number
}

export interface Check {
  command: string
  ok: boolean
  output: string
  flaky?: boolean
  timed_out?: boolean
  red_on_base?: boolean
  took_ms: number
}

export interface ChooseRequest {
  id?: string
  number: number
}

export interface Classifier {
  base_url?: string
  model?: string
  api_key?: string
  timeout_sec?: number
}

export interface Collected {
  freed_bytes: number
}

export interface Comment {
  path: string
  line: number
  removed?: boolean
  text: string
  author?: string
  fault?: boolean
}

export interface Condition {
  has_keyword?: string[]
  has_tag?: string[]
  network?: string[]
  file_estimate?: string[]
  touch_paths?: string[]
  touches_package_json_dep?: string[]
  complexity?: string[]
  kind?: string[]
  language?: string[]
  or_has_keyword?: string[]
  or_has_tag?: string[]
  or_network?: string[]
  or_file_estimate?: string[]
  or_touch_paths?: string[]
  or_touches_package_json_dep?: string[]
  or_complexity?: string[]
  or_kind?: string[]
  or_language?: string[]
}

export interface Config {
  version?: number
  discover?: boolean
  region?: string
  language?: string
  theme?: string
  credentials?: Record<string, Source>
  adapters?: Record<string, Adapter>
  rules?: Rule[]
  vendors?: string[]
  prefer?: string
  max_attempts?: number
  concurrency?: number
  setup?: string[]
  copy?: string[]
  checks?: ConfigCheck[]
  approvals?: Rules
  sandbox?: Sandbox
  proxy?: string
  trailers?: boolean
  budgets?: Budgets
  stall_sec?: number
  park_sec?: number
  disk_cap_mb?: number
  prices?: Record<string, Price>
  cny_per_usd?: number
  channels?: Channels
  mcp_servers?: Record<string, MCPServer>
  toolbox?: Toolbox
  plans?: Plans
  classifier?: Classifier
}

export interface ConfigCheck {
  run: string
  timeout?: string
  paths?: string[]
  parallel?: boolean
}

export interface ConfigureRequest {
  repo?: string
  changes: Record<string, unknown> | null
}

export interface Content {
  path: string
  hunks: Hunk[] | null
  new_lines: number
  too_large: boolean
}

export interface ContentsRequest {
  id?: string
  files: File[] | null
}

export interface Cost {
  cny: number | null
  usd: number | null
  tokens_in: number | null
  tokens_out: number | null
  tokens_cached: number | null
  partial?: boolean
}

export interface Decision {
  rule: number | null
  adapter: string
  model: string
  available: boolean
  reason: string
  layer: Layer
  fingerprint: Fingerprint
  candidates: Candidate[] | null
  repair: boolean
  limits: Limits
}

export interface Diagnosis {
  ok: boolean
  git: string
  sandbox: string
  config_file: string
  data: string
  harnesses: HarnessReport[] | null
  channels?: Trial[]
  problems: string[] | null
  notices: string[] | null
}

export interface DoctorRequest {
  repo?: string
  live?: boolean
  adapter?: string
}

export interface EngineStatus {
  pid: number
  version: string
  live: number
  data: string
}

export interface Event {
  seq: number
  task: string
  attempt?: number
  time: string
  kind: EventKind
  text: string
  call?: string
  tool?: string
  failed?: boolean
  by?: string
}

export type EventKind = "prompt" | "routed" | "said" | "thought" | "called" | "tool_result" | "noted" | "asked" | "answered" | "checked" | "state"

export interface EventsRequest {
  id?: string
  after?: number
  newest?: boolean
  before?: number
  limit?: number
}

export interface Fallback {
  adapter: string
  model?: string
}

export interface Feishu {
  app_id: string
  app_secret: string
  owner: string
  base_url?: string
}

export interface File {
  path: string
  old_path?: string
  status: Status
  role: Role
  old_mode?: string
  new_mode?: string
  old_blob?: string
  new_blob?: string
  binary: boolean
  added: number
  removed: number
}

export interface FilesRequest {
  repo?: string
  query: string
}

export interface Fingerprint {
  complexity: string
  autonomy: string
  modality: string
  latency_limit_sec: number | null
  cost_limit_usd: number | null
  kind: string
  languages: string[] | null
  paths: string[] | null
  file_estimate: number
}

export interface Guide {
  folder?: string
  steps: string[] | null
  link?: string
  ticket?: string
}

export interface HarnessReport {
  name: string
  title: string
  vendor: string
  billing: Billing
  base_url?: string
  wire?: Wire
  models: string[] | null
  aliases?: Record<string, string>
  program?: string
  missing?: string
  install?: string
  login?: string
  discovered: boolean
  untested: boolean
  outside: boolean
  abilities: Abilities
  version: string
  logged_in: boolean | null
  warnings?: string[]
  sandbox: string
  resting?: string
  quota?: Quota
  live?: Trial
}

export interface Hunk {
  old_start: number
  new_start: number
  section?: string
  lines: Line[] | null
}

export interface InitRequest {
  repo?: string
  proposal?: Proposal
  shared?: boolean
}

export interface Initialized {
  file: string
  setup: string[] | null
  copy: string[] | null
  checks: string[] | null
  results: Check[] | null
  failure?: string
}

export type Kind = "command" | "edit" | "read" | "tool" | "question" | "consent" | "spending" | "dispatch" | "plan"

export interface LandRequest {
  id?: string
  revision?: string
  message?: string
  picks?: Pick[]
  anyway?: boolean
  now?: boolean
  no_verify?: boolean
}

export interface LanguageServer {
  command: string
  args?: string[]
  env?: Record<string, string>
  extensions: string[] | null
}

export type Layer = "user" | "rule" | "history" | "classifier" | "fingerprint" | ""

export interface Leaf {
  id: string
  state: LeafState
  title: string
  needs?: string[]
  task?: string
  adapter?: string
  summary?: string
  error?: string
}

export type LeafAction = "pause" | "skip" | "retry"

export interface LeafRequest {
  id?: string
  budget?: string
  deadline?: string
  leaf: string
  action: LeafAction
}

export type LeafState = "pending" | "ready" | "running" | "done" | "failed" | "paused" | "skipped"

export interface Limits {
  max_turns?: number
  timeout_sec?: number
  budget_usd?: number
  toolbox?: boolean
}

export interface Line {
  op: string
  text: string
  marks?: number[][]
  no_newline?: boolean
}

export type Link = "unpaired" | "connecting" | "connected" | "failing"

export interface ListRequest {
  repo?: string
  all?: boolean
  states?: State[]
  query?: string
  before?: string
  limit?: number
}

export interface Listing {
  tasks: Row[] | null
  cursor: number
}

export interface MCPServer {
  command?: string
  args?: string[]
  env?: Record<string, string>
  url?: string
  headers?: Record<string, string>
  timeout?: string
}

export interface Memory {
  notes: Note[] | null
  proposals: Note[] | null
  fault?: string
}

export interface Network {
  allow?: string[]
}

export interface News {
  events: Event[] | null
  cursor: number
  tasks: Row[] | null
}

export interface Note {
  name: string
  text: string
  changed: string
  by?: string
}

export interface NoteRequest {
  repo?: string
  name: string
  text?: string
}

export interface Options {
  adapter?: string
  model?: string
  tags?: string[]
  budget?: string
  deadline?: string
  from?: string
  land?: boolean
  best_of?: number
  plan?: boolean
  replan?: boolean
  goal?: boolean
  verify?: boolean
}

export interface Order {
  id?: string
  budget?: string
  deadline?: string
}

export interface Otherwise {
  then: Target
}

export type Outcome = "success" | "checks_failed" | "error" | "limit" | "login" | "quota" | "cancelled" | "interrupted" | ""

export interface OutsideRequest {
  repo?: string
  adapter: string
  ticket?: string
}

export interface Pair {
  adapter: string
  model: string
}

export interface PairRequest {
  channel: string
  app_id?: string
  secret?: string
  owner?: string
  base_url?: string
  code?: string
  cancel?: boolean
}

export interface Pairing {
  step: Step
  url?: string
  qr?: string[]
  greeting?: string
  error?: string
}

export interface Peak {
  weekdays: number[] | null
  hours_utc: number[] | null
  off_peak_factor: number
}

export interface Pick {
  path: string
  file?: boolean
  hunks?: number[]
}

export interface PlanSubmission {
  repo?: string
  text: string
  images?: string[]
  adapter?: string
  model?: string
  tags?: string[]
  budget?: string
  deadline?: string
  from?: string
  land?: boolean
  best_of?: number
  plan?: boolean
  replan?: boolean
  goal?: boolean
  verify?: boolean
  name: string
}

export interface Plans {
  concurrency?: number
  conductor?: string
  replans?: number
  judge?: string
  weights?: Weights
  verify?: boolean
  stalled_rounds?: number
  fruitless_rounds?: number
}

export interface Price {
  input: number
  cached_input?: number
  cache_write?: number
  output: number
  currency?: string
  peak?: Peak
}

export interface Proposal {
  setup: string[] | null
  copy: string[] | null
  checks: string[] | null
}

export interface Quota {
  used_percent: number
  reset_at?: string
  overage?: boolean
}

export interface Ref {
  id?: string
}

export interface ReplyRequest {
  id?: string
  budget?: string
  deadline?: string
  text: string
  comments?: Comment[]
}

export interface RepoRequest {
  repo?: string
}

export interface Repository {
  root: string
  branch: string
  trust: Trust
  proposal: Proposal | null
  notices: string[] | null
}

export interface RetryRequest {
  id?: string
  budget?: string
  deadline?: string
  adapter: string
  model: string
}

export type Role = "source" | "test" | "ci" | "lock" | "image"

export interface Row {
  id: string
  parent?: string
  state: State
  repo: string
  title: string
  adapter: string
  model: string
  change: Stat
  cost: Cost
  created: string
  updated: string
}

export interface Rule {
  if?: Condition
  then?: Target
  else?: Otherwise
}

export interface Rules {
  deny?: string[]
  ask?: string[]
  allow?: string[]
}

export interface Sandbox {
  read?: string[]
  write?: string[]
  env?: string[]
  sockets?: string[]
  setup_read?: string[]
  setup_env?: string[]
}

export interface Savings {
  baseline: Pair
  tasks: number
  spent_usd: number
  usd: number
  low: number
  high: number
}

export type Scope = "always" | "sandboxed"

export interface Scripts {
  timeout?: string
  memory_mb?: number
}

export interface SearchProvider {
  kind: string
  url?: string
  api_key?: string
}

export interface Secret {
  name: string
  value?: string
}

export interface Settings {
  user_file: string
  user: Config | null
  local: Config | null
  shared: Config | null
  cny_per_usd: number
}

export interface Source {
  from_env?: string
  from_file?: string
  from_keyring?: string
  from_1password?: string
}

export interface Spent {
  name: string
  cny: number | null
  usd: number | null
  tokens_in: number | null
  tokens_out: number | null
  tokens_cached: number | null
  partial?: boolean
  subscription_usd: number
}

export interface Standing {
  adapter: string
  model: string
  kind: string
  attempts: number
  tasks: number
  wins: number
  rescues: number
  success: number
  low: number
  high: number
  usd: number | null
  seconds: number | null
}

export interface Stat {
  files: number
  added: number
  removed: number
  tests: boolean
  ci: boolean
}

export type State = "queued" | "running" | "checking" | "waiting" | "review" | "answered" | "landed" | "conflict" | "failed" | "cancelled" | "interrupted" | "discarded"

export interface Stats {
  wins: Standing[] | null
  savings: Savings | null
  days: number
  total: Spent
  by_day: Spent[] | null
  by_repo: Spent[] | null
  by_pair: Spent[] | null
  quotas: Record<string, Quota> | null
  prices_date: string
}

export interface StatsRequest {
  days?: number
}

export type Status = "added" | "deleted" | "modified" | "renamed"

export type Step = "starting" | "scan" | "confirm" | "code" | "greet" | "paired" | "failed"

export interface StopRequest {
  if_idle?: boolean
}

export interface Submission {
  repo?: string
  text: string
  images?: string[]
  adapter?: string
  model?: string
  tags?: string[]
  budget?: string
  deadline?: string
  from?: string
  land?: boolean
  best_of?: number
  plan?: boolean
  replan?: boolean
  goal?: boolean
  verify?: boolean
}

export interface Target {
  adapter?: string
  model?: string
  fallback?: Fallback[]
  max_turns?: number
  timeout_sec?: number
  budget_cny?: number
  budget_usd?: number
  toolbox?: boolean
}

export interface Task {
  id: string
  state: State
  parent?: string
  repo: string
  title: string
  via: string
  options: Options
  base: Base
  chosen: number
  adapter: string
  model: string
  reason: string
  summary: string
  worktree: string
  artifacts: string
  revision: string
  change: Stat
  checks: Check[] | null
  verdict: Verdict
  error: string
  notices?: string[]
  commit: string | null
  pull_request?: string
  conflicts?: string[]
  cost: Cost
  approval: Approval | null
  attempts: Attempt[] | null
  leaves?: Leaf[]
  findings?: Comment[]
  created: string
  updated: string
  worked_ms: number
  working_since?: string
}

export interface Timeline {
  events: Event[] | null
  cursor: number
}

export interface Toolbox {
  timeout?: string
  inline_kb?: number
  language_servers?: Record<string, LanguageServer>
  scripts?: Scripts
  search?: SearchProvider[]
}

export interface Traffic {
  host: string
  sent: number
  blocked?: boolean
}

export interface Trial {
  name: string
  ok: boolean
  detail: string
}

export interface Trust {
  files: UntrustedFile[] | null
  blocks: boolean
  digest: string
}

export interface TrustRequest {
  repo?: string
  digest?: string
}

export interface UnpairRequest {
  channel: string
}

export interface UntrustedFile {
  path: string
  accepted: string
  content: string
}

export type Verdict = "passed" | "unverified" | "failed" | ""

export interface WatchRequest {
  after: number
  task?: string
  alone?: boolean
}

export interface WeChat {
  token: string
  owner: string
  base_url?: string
}

export interface Weights {
  quality?: number
  cost?: number
  time?: number
}

export interface WindowMatch {
  app?: string[]
  title?: string
  exact?: boolean
  timeout?: string
}

export interface WindowStep {
  open?: string
  start?: string[]
  find?: WindowMatch
  focus?: boolean
  keys?: string[]
  paste?: string
  wait?: string
}

export type Wire = "anthropic-messages" | "openai-responses" | "chat-completions" | "generate-content"
