import type { AddCommand } from '../options.ts'
import { corpusCommands } from './corpus/index.ts'
import { devicesCommands } from './devices/index.ts'
import { diagnosisCommands } from './diagnosis/index.ts'
import { filesCommands } from './files/index.ts'
import { jobCommands } from './jobs/index.ts'
import { addScoreCommand } from './score/index.ts'
import { speechCommands } from './speech/index.ts'

/** In the order that `--help` lists them. */
export const commands: readonly AddCommand[] = [
  ...jobCommands,
  ...corpusCommands,
  addScoreCommand,
  ...diagnosisCommands,
  ...speechCommands,
  ...filesCommands,
  ...devicesCommands,
]
