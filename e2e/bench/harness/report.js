// A row is { work, ours, other, ratios, least or most, agreements }. Its figure is the median of its ratios.
import { median } from './measure.js'

const figure = (ratio) => (ratio === 0 || Math.abs(ratio) >= 100 ? ratio.toFixed(0) : ratio.toPrecision(3))

export function verdictOf({ ratios, least = -Infinity, most = Infinity, agreements = [] }) {
  if (!agreements.every(({ holds }) => holds)) return 'ANSWERS DIFFER'
  return median(ratios) >= least && median(ratios) <= most ? 'met' : 'MISSED'
}

export const tableHead = [
  '| Work | Latticework | Against | Ratio (range) | Target | Answers differ by | |',
  '|---|---|---|---|---|---|---|',
].join('\n')

export function tableLine(row) {
  const { work, ours, other = '', ratios, least, most, agreements = [] } = row
  const range = ratios.length > 1 ? ` (${figure(Math.min(...ratios))} to ${figure(Math.max(...ratios))})` : ''
  const target = least === undefined ? (most === undefined ? '' : `at most ${most}`) : `at least ${least}`
  const differences = agreements.map(
    ({ what, difference }) => `${what} ${difference && difference.toExponential(0)}`,
  )
  const cells = [work, ours, other, figure(median(ratios)) + range, target, differences.join(', ')]
  return `| ${[...cells, target ? verdictOf(row) : ''].join(' | ')} |`
}
