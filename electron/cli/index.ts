import { CommanderError } from 'commander'
import { failedWrite, isUserError, messageOf } from '../engine/schema/errors.ts'
import { runWithFileFlags } from './file-flags.ts'
import { programFor } from './program.ts'

const exitStatus = { failed: 1, wrongUsage: 2 }

// A reader such as `head` may close the pipe early; that is no failure of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit()
  console.error(messageOf(failedWrite('standard output', error)))
  process.exit(exitStatus.failed)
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
