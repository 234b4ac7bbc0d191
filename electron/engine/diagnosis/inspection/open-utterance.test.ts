import { describe, expect, test } from 'vitest'
import { encodePath } from '../../schema/outcome.ts'
import { inspect } from './open-utterance.ts'
import { ctcEvidence, peaked } from './testing/evidence.ts'

const tier = ({ tiers }, source, level) =>
  tiers.find((tier) => tier.source === source && tier.level === level).segments
const drawn = (segments) =>
  segments.map(
    ({ label, start, end, disputed }) =>
      `${label} ${start.toFixed(1)}-${end.toFixed(1)}${disputed ? '!' : ''}`,
  )
const whole = { start: 0, end: 100, pixels: 1000 }

describe('CTC', () => {
  test('a label holds the blanks inside its word, and a doubled letter stays two', () => {
    const { inspection } = inspect(ctcEvidence(['too', 'a'], '-t--o-oo--|a--'))
    expect(drawn(tier(inspection, 'aligned', 'letters'))).toEqual([
      't 0.1-0.4',
      'o 0.4-0.6',
      'o 0.6-0.8',
      'a 1.1-1.2',
    ])
    expect(drawn(tier(inspection, 'aligned', 'words'))).toEqual(['too 0.1-0.8', 'a 1.1-1.2'])
    expect(inspection.recognised).toBe('too a')
    expect(tier(inspection, 'aligned', 'words')[0].confidence).toBeCloseTo(0.9)
  })

  test('where the model would say something else, both sides are disputed and confidence falls', () => {
    const { inspection } = inspect(ctcEvidence(['cat', 'no'], 'cat|no', 'cot|ab'))
    expect(drawn(tier(inspection, 'aligned', 'words'))).toEqual(['cat 0.0-0.3', 'no 0.4-0.6!'])
    expect(drawn(tier(inspection, 'recognised', 'letters')).filter((text) => text.endsWith('!'))).toEqual([
      'o 0.1-0.2!',
      'a 0.4-0.5!',
      'b 0.5-0.6!',
    ])
    expect(tier(inspection, 'aligned', 'words')[1].confidence).toBeCloseTo(0.1 / 7)
  })

  test('a record’s own alignment takes the place of the checkpoint’s', () => {
    const record = { status: 'scored', epoch: 2, step: 9, objective: -7, path: encodePath([7, 7, 0]) }
    const { inspection } = inspect(ctcEvidence(['a'], 'a--'), record)
    expect(drawn(tier(inspection, 'aligned', 'words'))).toEqual(['a 0.2-0.3!'])
    expect(inspection).toMatchObject({ recorded: { epoch: 2, step: 9 }, outcome: { objective: -7 } })
  })

  test('the trellis climbs through the targets, and shows the delay’s limits', () => {
    const evidence = ctcEvidence(['ab'], '-aa-b-')
    evidence.reference.lastAllowedFrames = Int32Array.of(2, 5)
    const tile = inspect(evidence).maps.trellis(whole)
    expect(tile.rowLabels).toEqual(['a', 'b'])
    expect([...tile.pathRows]).toEqual([-1, 0, 0, 0, 1, 1])
    expect([...tile.rowDeadlines]).toEqual([0.3, 0.6].map(Math.fround))
  })

  test('a spike of one frame survives any zooming out', () => {
    const text = `${'-'.repeat(5000)}a${'-'.repeat(4999)}`
    const tile = inspect(ctcEvidence(['a'], text)).maps.posteriors({ start: 0, end: 1000, pixels: 10 })
    const row = tile.rowLabels.indexOf('a')
    const values = Array.from(
      { length: tile.columns },
      (_, column) => tile.values[column * tile.rowLabels.length + row],
    )
    expect(tile.exact).toBe(false)
    expect(values.map((value) => value > 0.5).indexOf(true)).toBe(5)
  })

  test('a missing recording costs only the sound', () => {
    const { inspection } = inspect({ ...ctcEvidence(['a'], 'a'), audio: { file: 'no-such.wav' } })
    expect(inspection.audioProblem).toContain('no-such.wav')
    expect(inspection.maps).toEqual(['posteriors', 'trellis'])
  })
})

describe('lattice criteria', () => {
  const heard = [0, 1, 4, 4]
  const { inspection } = inspect({
    key: 'u',
    criterion: { kind: 'mmi' },
    featureSeconds: 0.1,
    frameSeconds: 0.1,
    classes: { names: ['a1', 'a2', 'b1', 'b2', 'c1'], phones: ['a', 'a', 'b', 'b', 'c'] },
    reference: {
      words: ['A', 'B'],
      path: Int32Array.of(0, 1, 2, 3),
      wordSpans: [
        { label: '“a,', start: 0, end: 0.2 },
        { label: 'B', start: 0.2, end: 0.4 },
      ],
    },
    outcome: { status: 'scored', objective: -1, path: encodePath(heard) },
    occupancy: peaked(heard, 5, 0.8),
    dropped: Uint8Array.of(0, 0, 1, 1),
    lattice: {
      labels: ['A', 'B', 'C'],
      hasWords: true,
      label: Int32Array.of(0, 0, 1, 2),
      startFrame: Int32Array.of(0, 0, 2, 2),
      endFrame: Int32Array.of(2, 2, 4, 4),
      posterior: Float32Array.of(0.75, 0.25, 0.25, 0.75),
      onBestPath: Uint8Array.of(1, 0, 0, 1),
    },
  })

  test('the reference stands against the best path at each level, whatever its case and punctuation', () => {
    expect(drawn(tier(inspection, 'reference', 'words'))).toEqual(['“a, 0.0-0.2', 'B 0.2-0.4!'])
    expect(drawn(tier(inspection, 'recognised', 'phones'))).toEqual(['a 0.0-0.2', 'c 0.2-0.4!'])
    expect(tier(inspection, 'reference', 'phones').map(({ confidence }) => confidence.toFixed(2))).toEqual([
      '0.85',
      '0.10',
    ])
    expect(inspection.recognised).toBe('A C')
    expect(drawn(inspection.marks)).toEqual(['Dropped 0.2-0.4'])
  })

  test('twin arcs are one with their summed posterior, and the reference’s are marked', () => {
    const { label, posterior, onReference, arcCount } = inspection.lattice
    expect([[...label], [...posterior], [...onReference], arcCount]).toEqual([
      [0, 2, 1],
      [1, 0.75, 0.25],
      [1, 0, 1],
      4,
    ])
  })
})
