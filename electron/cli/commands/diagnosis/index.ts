import type { AddCommand } from '../../options.ts'
import { addSuspectsCommand } from './suspects.ts'

export const diagnosisCommands: readonly AddCommand[] = [addSuspectsCommand]
