import type { AddCommand } from '../../options.ts'
import { addBench } from './bench.ts'
import { addDoctor } from './doctor.ts'

export const devicesCommands: readonly AddCommand[] = [addDoctor, addBench]
