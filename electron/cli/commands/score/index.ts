import type { Command } from 'commander'
import { addBeamCommand } from './beam.ts'
import { addCtcCommand } from './ctc.ts'
import { addLatticeCommand } from './lattice.ts'
import { addLfMmiCommand } from './lf-mmi.ts'
import { addModelCommand } from './model.ts'

export function addScoreCommand(program: Command): void {
  const score = program.command('score').description('apply a criterion to scores from any toolkit')
  for (const add of [addCtcCommand, addModelCommand, addLatticeCommand, addLfMmiCommand, addBeamCommand])
    add(score)
}
