import { CommanderError } from 'commander'
import { isUserError } from '../engine/schema/errors.ts'
import { runWithFileFlags } from './file-flags.ts'
import { programFor } from './program.ts'

const exitStatus = { failed: 1, wrongUsage: 2 }

// A reader such as `head` may close the pipe early; that is no failure of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
  process.exit()
})

try {
  await runWithFileFlags(await programFor(process.argv[2]), process.argv)
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : exitStatus.wrongUsage
  } else {
    console.error(isUserError(error) ? error.message : error)
    process.exitCode = exitStatus.failed
  }
}
