import type { AddCommand } from '../../options.ts'
import { addFeaturesCommand } from './features.ts'

export const speechCommands: readonly AddCommand[] = [addFeaturesCommand]
