import type { AddCommand } from '../../options.ts'

export const speechCommands: readonly AddCommand[] = []
