import { expect, test } from 'vitest'
import { lexiconOf } from '../../text/lexicon.ts'
import { randomFrom } from '../../backend/random.ts'
import { align, transcriptGraph } from './align.ts'
import { trainGaussians } from './flat-start.ts'
import { chooseStates, hmmSetOf, phonesOfUnits } from '../../hmm/inventory.ts'
import { hmmSpeller } from '../../hmm/speller.ts'

const lexicon = lexiconOf(['ab', 'cb', 'bac', 'z'].map((word) => [word, [...word]]))
const senonesOf = (hmm, unit) => hmm.units[hmm.unitIds.get(unit)].senones.map((id) => hmm.senones[id])

test('a common context gets its own state, and the general state keeps enough examples', () => {
  const transcripts = [Array(9).fill('ab'), Array(5).fill('cb'), ['bac']]
  const hmm = hmmSetOf(lexicon, chooseStates(lexicon, transcripts, { maxStates: 99, minExamples: 4 }))
  expect(hmm.senones.slice(0, 3)).toEqual(['sil_s2', 'sil_s3', 'sil_s4'])
  expect(senonesOf(hmm, 'a-b+#')).toEqual(['a-b_s2', 'a-b+#_s3', 'b_s4'])
  expect(senonesOf(hmm, 'c-b+#')).toEqual(['b_s2', 'b_s3', 'b_s4'])
  expect(senonesOf(hmm, '#-z+#')).toEqual(['z_s2', 'z_s3', 'z_s4'])
  expect(
    hmmSetOf(lexicon, chooseStates(lexicon, transcripts, { maxStates: 1, minExamples: 4 })).senones,
  ).toHaveLength(15)
})

test('from transcripts alone, the flat start finds where each phone is', () => {
  const below = randomFrom(1)
  const sound = { sil: [0, 0], a: [5, 0], b: [0, 5], c: [5, 5] }
  const transcripts = Array.from({ length: 80 }, () =>
    Array.from({ length: 1 + below(3) }, () => ['ab', 'cb', 'bac'][below(3)]),
  )
  const hmm = hmmSetOf(lexicon, chooseStates(lexicon, transcripts, { maxStates: 99, minExamples: 10 }))
  const speller = hmmSpeller(hmm, lexicon)
  const utterances = transcripts.map((words) => {
    const truth = ['sil', ...words.join(''), 'sil'].flatMap((phone) => Array(4 + below(12)).fill(phone))
    const data = Float32Array.from(
      truth.flatMap((phone) => sound[phone].map((mean) => mean + below(200) / 100)),
    )
    return {
      truth,
      transcript: transcriptGraph(speller, words),
      features: { rows: truth.length, cols: 2, data },
    }
  })
  const model = trainGaussians(utterances, speller, phonesOfUnits(hmm, lexicon), 2, () => {})
  const alignments = align(
    utterances.map((utterance) => ({ ...utterance, scores: model.score(utterance) })),
    2,
  )
  const found = alignments.flatMap(({ phones }) =>
    phones.flatMap(({ phone, start, end }) => Array(end - start).fill(phone)),
  )
  const right = utterances.flatMap(({ truth }) => truth).filter((phone, frame) => phone === found[frame])
  expect(right.length / found.length).toBeGreaterThan(0.9)
})
