import type { Command } from 'commander'
import { z } from 'zod'
import { type BeamResult, crossEntropyOverBeam } from '../../../engine/criteria/beam/expansions.ts'
import { readText } from '../../../engine/formats/io/text.ts'
import { InputError, messageOf } from '../../../engine/schema/errors.ts'
import { addComputeCommand, type ComputeOptions } from '../../options.ts'
import { formatTable, printResult } from '../../output.ts'

const Expansion = z.object({
  scores: z.array(z.array(z.number())),
  candidates: z.array(z.array(z.int32())),
  gold: z.int32(),
})
const BeamCase = z.object({
  beamSize: z.int32().min(1),
  sequences: z.array(z.object({ expansions: z.array(Expansion) })),
})

function scoreCase(file: string): BeamResult[] {
  const text = readText(file)
  try {
    const { beamSize, sequences } = BeamCase.parse(JSON.parse(text))
    return crossEntropyOverBeam(
      sequences.map(({ expansions }) => expansions),
      beamSize,
    )
  } catch (error) {
    if (error instanceof InputError) throw new InputError(error.message, { file })
    if (!(error instanceof z.ZodError || error instanceof SyntaxError)) throw error
    const problem =
      error instanceof z.ZodError
        ? `${error.issues[0].path.join('.')}: ${error.issues[0].message}`
        : messageOf(error)
    throw new InputError(
      `${problem}. Expected { beamSize, sequences: [{ expansions: [{ scores, candidates, gold }] }] }.`,
      { file },
    )
  }
}

export function addBeamCommand(score: Command): void {
  addComputeCommand(score, 'beam', 'cross entropy over a beam whose choices are given; always on the CPU')
    .argument('<case>', 'a JSON file of scores, candidates and gold')
    .action((file: string, options: ComputeOptions) => {
      printResult(options, { sequences: scoreCase(file) }, ({ sequences }) =>
        formatTable(
          ['sequence', 'cost', 'gold'],
          sequences.map(({ cost, goldAsExtraPath, validExpansions }, index) => [
            String(index),
            cost.toFixed(6),
            goldAsExtraPath ? `fell off in expansion ${validExpansions - 1}` : 'stayed on the beam',
          ]),
        ),
      )
    })
}
