import { describe, expect, test } from 'vitest'
import { clockOf } from '../../schema/frame-clock.ts'
import { definitionOf } from '../table.ts'

const clock = clockOf(0.1)

/** Posteriors that give `peak` to one class a frame, and share the rest among the others. */
function peaked(classes, cols, peak = 0.9) {
  const data = new Float32Array(classes.length * cols).fill((1 - peak) / (cols - 1))
  classes.forEach((best, frame) => (data[frame * cols + best] = peak))
  return { rows: classes.length, cols, data }
}

/** `aligned` and `heard` are a letter a frame, with `-` for the blank and `|` between words. */
function ctcUtterance(words, aligned, heard = aligned) {
  const names = [...'abcnot|-']
  const classesOf = (text) => Int32Array.from(text, (letter) => names.indexOf(letter))
  const wordOfLabel = Int32Array.from(
    words.flatMap((word, index) => [...[...word].map(() => index), -1]).slice(0, -1),
  )
  return {
    config: { kind: 'ctc' },
    clock,
    classes: { names, tokens: { classNames: names, blank: 7, separator: 6, unit: 'characters' } },
    words,
    supervision: { target: { labels: classesOf(words.join('|')), wordOfLabel } },
    reference: {},
    path: classesOf(aligned),
    posteriors: peaked(classesOf(heard), names.length),
  }
}

function inspect(utterance) {
  const { tracks, recognised } = definitionOf(utterance.config).inspection.tracks(utterance)
  const byId = Object.fromEntries(tracks.filter(Boolean).map((track) => [track.id, track]))
  return {
    inspection: { ...byId, recognised },
    maps: { trellis: byId.trellis?.tileOf, posteriors: byId.posteriors?.tileOf },
  }
}

const tier = (inspection, source, level) => inspection[`${source}-${level}`].segments
const drawn = (segments) =>
  segments.map(
    ({ label, start, end, disputed }) =>
      `${label} ${start.toFixed(1)}-${end.toFixed(1)}${disputed ? '!' : ''}`,
  )
const whole = { start: 0, end: 100, pixels: 1000 }

describe('CTC', () => {
  test('a label holds the blanks inside its word, and a doubled letter stays two', () => {
    const { inspection } = inspect(ctcUtterance(['too', 'a'], '-t--o-oo--|a--'))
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
    const { inspection } = inspect(ctcUtterance(['cat', 'no'], 'cat|no', 'cot|ab'))
    expect(drawn(tier(inspection, 'aligned', 'words'))).toEqual(['cat 0.0-0.3', 'no 0.4-0.6!'])
    expect(drawn(tier(inspection, 'recognised', 'letters')).filter((text) => text.endsWith('!'))).toEqual([
      'o 0.1-0.2!',
      'a 0.4-0.5!',
      'b 0.5-0.6!',
    ])
    expect(tier(inspection, 'aligned', 'words')[1].confidence).toBeCloseTo(0.1 / 7)
  })

  test('a recorded path alone gives its tiers, and nothing that needs weights', () => {
    const { inspection } = inspect({ ...ctcUtterance(['a'], '--a'), posteriors: undefined })
    expect(drawn(tier(inspection, 'aligned', 'words'))).toEqual(['a 0.2-0.3'])
    expect(Object.keys(inspection)).toEqual(['aligned-words', 'aligned-letters', 'recognised'])
    expect(inspection.recognised).toBeUndefined()
  })

  test('the trellis climbs through the targets, and shows the delay’s limits', () => {
    const utterance = ctcUtterance(['ab'], '-aa-b-')
    utterance.score = { deadlines: Int32Array.of(2, 5) }
    const tile = inspect(utterance).maps.trellis(whole)
    expect(tile.rowLabels).toEqual(['a', 'b'])
    expect([...tile.pathRows]).toEqual([-1, 0, 0, 0, 1, 1])
    expect([...tile.rowDeadlines]).toEqual([0.3, 0.6].map(Math.fround))
  })

  test('a spike of one frame survives any zooming out', () => {
    const text = `${'-'.repeat(5000)}a${'-'.repeat(4999)}`
    const tile = inspect(ctcUtterance(['a'], text)).maps.posteriors({ start: 0, end: 1000, pixels: 10 })
    const row = tile.rowLabels.indexOf('a')
    const values = Array.from(
      { length: tile.columns },
      (_, column) => tile.values[column * tile.rowLabels.length + row],
    )
    expect(tile.exact).toBe(false)
    expect(values.map((value) => value > 0.5).indexOf(true)).toBe(5)
  })
})

describe('lattice criteria', () => {
  const heard = [0, 1, 4, 4]
  const { inspection } = inspect({
    config: { kind: 'mmi', frameDropThreshold: 0.1 },
    clock,
    classes: { names: ['a1', 'a2', 'b1', 'b2', 'c1'], phones: ['a', 'a', 'b', 'b', 'c'] },
    reference: {
      path: Int32Array.of(0, 1, 2, 3),
      words: [
        { label: '“a,', start: 0, end: 0.2 },
        { label: 'B', start: 0.2, end: 0.4 },
      ],
    },
    path: Int32Array.from(heard),
    score: {
      gamma: peaked(heard, 5, 0.8),
      labels: Int32Array.of(0, 1, 2, 3),
      arcPosteriors: Float32Array.of(0.75, 0.25, 0.25, 0.75),
    },
    lattice: () => ({
      labelled: {
        lattice: { nodes: 3, arcFrom: Int32Array.of(0, 0, 1, 1), arcTo: Int32Array.of(1, 1, 2, 2) },
        nodeFrames: Int32Array.of(0, 2, 4),
        arcWord: Int32Array.of(0, 0, 1, 2),
        wordNames: ['A', 'B', 'C'],
      },
    }),
  })

  test('the reference stands against the best path at each level, whatever its case and punctuation', () => {
    expect(drawn(tier(inspection, 'reference', 'words'))).toEqual(['“a, 0.0-0.2', 'B 0.2-0.4!'])
    expect(drawn(tier(inspection, 'recognised', 'phones'))).toEqual(['a 0.0-0.2', 'c 0.2-0.4!'])
    expect(tier(inspection, 'reference', 'phones').map(({ confidence }) => confidence.toFixed(2))).toEqual([
      '0.85',
      '0.10',
    ])
    expect(inspection.recognised).toBe('A C')
    expect(drawn(inspection.dropped.spans)).toEqual([' 0.2-0.4'])
  })

  test('twin arcs are one with their summed posterior, and the reference’s are marked', () => {
    const { labels, label, posterior, onReference, arcCount } = inspection.lattice
    expect([Array.from(label, (id) => labels[id]), [...posterior], [...onReference], arcCount]).toEqual([
      ['A', 'C', 'B'],
      [1, 0.75, 0.25],
      [1, 0, 1],
      4,
    ])
  })
})

describe('lattice-free MMI', () => {
  const recorded = {
    config: { kind: 'lf-mmi' },
    clock,
    classes: { names: ['a1', 'b1', 'c1'], phones: ['a', 'b', 'c'] },
    reference: { path: Int32Array.of(0, 0, 1, 1) },
    path: Int32Array.of(0, 1, 1, 1),
  }

  test('the numerator’s path is the aligned one, and what is recognised comes from the denominator', () => {
    const { inspection } = inspect({ ...recorded, score: { gamma: peaked([0, 2, 2, 2], 3) } })
    expect(drawn(tier(inspection, 'aligned', 'phones'))).toEqual(['a 0.0-0.1', 'b 0.1-0.4!'])
    expect(drawn(tier(inspection, 'recognised', 'phones'))).toEqual(['a 0.0-0.1', 'c 0.1-0.4!'])
  })

  test('a record alone has nothing that was recognised', () => {
    const { inspection } = inspect(recorded)
    expect(drawn(tier(inspection, 'aligned', 'states'))).toEqual(['a1 0.0-0.1', 'b1 0.1-0.4'])
    expect(inspection['recognised-states']).toBeUndefined()
  })
})
