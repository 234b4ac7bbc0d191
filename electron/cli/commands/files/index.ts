import type { AddCommand } from '../../options.ts'
import { addConvert } from './convert.ts'
import { addImport } from './import.ts'
import { addInspect } from './inspect.ts'

export const filesCommands: readonly AddCommand[] = [addInspect, addConvert, addImport]
