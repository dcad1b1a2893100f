// Carries events to the Python engine and its answers back. Every decision is made there.

import { RECALL } from './recall-tool.js'

const TIMEOUT_MS = 40_000
const NO_PYTHON = 'ctxjev is idle: it found no Python 3.9 or newer.'
const ZIPAPP = ['-I', '-S', 'ctxjev.pyz']
// Windows has no sh on its PATH.
const LAUNCHERS = [['sh', 'launch.sh'], ['py', '-3', ...ZIPAPP], ['python', ...ZIPAPP]]
const TOOL = 'mcp__ctxjev__recall'

let launcher
// A subagent with a list of tools of its own is never offered the recall tool.
const offeredTo = new Set()

async function findLauncher($, cwd) {
  for (const candidate of LAUNCHERS) {
    const run = await $.process.run([...candidate, 'probe'], { cwd }).catch(() => undefined)
    if (run?.exitCode === 0) return candidate
  }
}

// Resolves to undefined when there is no Python.
async function engine($, verb, request) {
  const cwd = `${$.plugin.root}/engine`
  launcher ??= await findLauncher($, cwd)
  if (!launcher) return undefined
  const stdin = JSON.stringify({ ...request, session_id: await $.session.id() })
  const run = await $.process.run([...launcher, verb], { cwd, stdin, timeoutMs: TIMEOUT_MS })
  if (run.exitCode !== 0) throw new Error(run.stderr.trim())
  return JSON.parse(run.stdout || '{}')
}

// launch.sh looks for the same file, so the user hears this from only one of the two.
async function mentionMissingPython($) {
  const marker = `${(await $.process.hookEnv()).CLAUDE_PLUGIN_DATA}/no-python`
  if (await $.fs.exists(marker)) return
  await $.fs.write(marker, '')
  $.ui.log(NO_PYTHON)
}

async function canRecall($, agentId) {
  return agentId ? offeredTo.has(agentId) : (await $.tool.list()).some(tool => tool.name === TOOL)
}

async function compact($, e, event) {
  return engine($, 'compact', {
    ...event,
    instructions: e.instructions,
    rows: e.messages,
    api: await $.session.messages({ as: 'api', agentId: e.agentId }),
    context: (await $.session.usage({ breakdown: 'summary' })).context,
  })
}

async function recall($, e, options) {
  const given = Object.keys(RECALL.inputSchema.properties).map(name => [name, e[name]])
  const request = { ...Object.fromEntries(given), agent_id: e.agentId, options }
  const answer = await engine($, 'recall', request)
  if (!answer?.needs) return answer
  const api = await $.session.messages({ as: 'api', agentId: e.agentId })
  return engine($, 'recall', { ...request, api })
}

async function command($, e, options) {
  const request = { command_name: e.command, command_args: e.args, options, from_mod: true }
  const answer = await engine($, 'command', request).catch(error => ({ reason: error.message }))
  return { text: answer?.reason ?? NO_PYTHON, isTextDisplayOnly: true }
}

export function register(on, options) {
  on('session.start', async ($, e, next) => {
    // This fails if ctxjev-mcp was added under the same name. It then lists the same tool.
    await $.tool.register({ ...RECALL, name: 'recall', isDeferred: false }).catch(() => {})
    return next(e)
  })

  on('tool.offer', { tool: TOOL }, async ($, e, next) => {
    const answer = await next(e)
    if (answer.isOffered) offeredTo.add(e.agentId)
    return answer
  })

  on('session.compact', async ($, e, next) => {
    const can_recall = await canRecall($, e.agentId)
    const in_terminal = (await $.session.surfaces()).includes('terminal')
    const event = { trigger: e.trigger, agent_id: e.agentId, can_recall, in_terminal, options }
    const answer = await compact($, e, event).catch(error =>
      engine($, 'compact-failed', { ...event, error: error.message }),
    )
    if (!answer) await mentionMissingPython($)
    if (answer?.line) $.ui.log(answer.line)
    if (answer?.skip) return { skip: answer.skip }
    if (!answer?.rows) return next(e)
    // A number stands for a row that stays as it is, with all that is attached to it.
    const messages = answer.rows.map(row => (typeof row === 'number' ? e.messages[row] : row))
    return { messages, tokensBefore: answer.tokens_before, tokensAfter: answer.tokens_after }
  }).catch(($, e, next) => next(e))

  on('tool.call', { tool: TOOL }, async ($, e) => {
    const answer = await recall($, e, options).catch(error => ({ deny: error.message }))
    return answer ?? { deny: NO_PYTHON }
  })

  on('command.run', { command: 'ctxjev:status' }, ($, e) => command($, e, options))
  on('command.run', { command: 'ctxjev:set-goal' }, ($, e) => command($, e, options))
}
