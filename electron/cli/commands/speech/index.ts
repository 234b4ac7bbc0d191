import type { AddCommand } from '../../options.ts'
import { addAlignCommand } from './align.ts'
import { addDecodeCommand } from './decode.ts'
import { addFeaturesCommand } from './features.ts'

export const speechCommands: readonly AddCommand[] = [addAlignCommand, addDecodeCommand, addFeaturesCommand]
