import type { AddCommand } from '../../options.ts'

export const filesCommands: readonly AddCommand[] = []
