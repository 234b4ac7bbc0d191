// Preloaded into a command, so that it ends by saying the most memory that it held.
import { isMainThread } from 'node:worker_threads'

if (isMainThread)
  process.on('exit', () => console.error(`peak bytes ${1024 * process.resourceUsage().maxRSS}`))
