import type { FloatMatrix, Matrix } from '../formats/matrix.ts'
import type { FeatureConfig } from '../schema/job/features.ts'

const mostCepstra = 13
/** Frames on each side in the regression that gives a slope. */
const reach = 2
const slopeDivisor = 10

/** Fills columns [to, to + count) with the slope over time of those that begin at `from`. */
function addSlopes({ rows, cols, data }: FloatMatrix, from: number, to: number, count: number): void {
  for (let row = 0; row < rows; row++) {
    for (let step = 1; step <= reach; step++) {
      const later = Math.min(row + step, rows - 1) * cols + from
      const earlier = Math.max(row - step, 0) * cols + from
      for (let col = 0; col < count; col++) {
        data[row * cols + to + col] += (step * (data[later + col] - data[earlier + col])) / slopeDivisor
      }
    }
  }
}

/** Gives a maker of up to 13 cepstra with their first and second slopes: nearly uncorrelated, as Gaussians need. */
export function cepstraWithDeltas(
  kind: FeatureConfig['kind'],
  dimension: number,
): (features: Matrix) => FloatMatrix {
  const count = Math.min(mostCepstra, dimension)
  const basis = new Float64Array(count * dimension).map((_, at) => {
    const [cepstrum, bin] = [Math.floor(at / dimension), at % dimension]
    return kind === 'mfcc'
      ? Number(cepstrum === bin)
      : Math.cos((Math.PI / dimension) * (bin + 0.5) * cepstrum)
  })
  return ({ rows, data }) => {
    const result = { rows, cols: 3 * count, data: new Float32Array(rows * 3 * count) }
    for (let row = 0; row < rows; row++) {
      for (let cepstrum = 0; cepstrum < count; cepstrum++) {
        let sum = 0
        for (let bin = 0; bin < dimension; bin++)
          sum += basis[cepstrum * dimension + bin] * data[row * dimension + bin]
        result.data[row * result.cols + cepstrum] = sum
      }
    }
    addSlopes(result, 0, count, count)
    addSlopes(result, count, 2 * count, count)
    return result
  }
}
