import { encodePath } from '../../../schema/outcome.ts'

/** Posteriors that give `peak` to one class a frame, and share the rest among the others. */
export function peaked(classes, cols, peak = 0.9) {
  const data = new Float32Array(classes.length * cols).fill((1 - peak) / (cols - 1))
  classes.forEach((best, frame) => (data[frame * cols + best] = peak))
  return { rows: classes.length, cols, data }
}

/** Frames of 0.1 s. `aligned` and `heard` are a letter a frame, with `-` for the blank and `|` between words. */
export function ctcEvidence(words, aligned, heard = aligned) {
  const names = [...'abcnot|-']
  const classesOf = (text) => [...text].map((letter) => names.indexOf(letter))
  return {
    key: 'u',
    criterion: { kind: 'ctc' },
    step: 0,
    featureSeconds: 0.1,
    frameSeconds: 0.1,
    classes: { names, blank: names.length - 1 },
    reference: {
      words,
      targets: Int32Array.from(classesOf(words.join('|'))),
      wordOfTarget: Int32Array.from(
        words.flatMap((word, index) => [...[...word].map(() => index), -1]).slice(0, -1),
      ),
    },
    outcome: { status: 'scored', objective: -1, path: encodePath(classesOf(aligned)) },
    posteriors: peaked(classesOf(heard), names.length),
  }
}
