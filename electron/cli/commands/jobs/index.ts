import type { AddCommand } from '../../options.ts'
import { addOnnxCommand } from '../onnx.ts'
import { addExportCommand } from './export.ts'
import { addTrainCommand } from './train.ts'

export const jobCommands: readonly AddCommand[] = [addTrainCommand, addExportCommand, addOnnxCommand]
