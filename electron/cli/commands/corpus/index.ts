import type { AddCommand } from '../../options.ts'
import { addCheckCommand } from './check.ts'
import { addWriteCommand } from './write.ts'

export const corpusCommands: readonly AddCommand[] = [addCheckCommand, addWriteCommand]
