import { CommanderError } from 'commander'
import { guardOutputs } from '../engine/formats/io/guard.ts'
import { isUserError } from '../engine/schema/errors.ts'
import { programFor } from './program.ts'

const exitStatus = { failed: 1, wrongUsage: 2 }

// A reader such as `head` may close the pipe early; that is no failure of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
  process.exit()
})

try {
  const program = await programFor(process.argv[2])
  const guard = { force: false }
  program.hook('preAction', (_, command) => {
    guard.force = command.opts<{ force?: boolean }>().force === true
  })
  // Left to guess, commander takes the packed app's Node for Electron proper, whose arguments start sooner.
  await guardOutputs(guard, () => program.parseAsync(process.argv, { from: 'node' }))
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : exitStatus.wrongUsage
  } else {
    console.error(isUserError(error) ? error.message : error)
    process.exitCode = exitStatus.failed
  }
}
