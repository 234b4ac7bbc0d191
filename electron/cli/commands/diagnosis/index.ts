import type { AddCommand } from '../../options.ts'

export const diagnosisCommands: readonly AddCommand[] = []
