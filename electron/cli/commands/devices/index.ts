import type { AddCommand } from '../../options.ts'

export const devicesCommands: readonly AddCommand[] = []
