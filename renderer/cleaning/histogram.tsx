import type { ReactNode } from 'react'
import { Slider, SliderThumb, SliderTrack } from 'react-aria-components'
import { countOf } from '../drawing/format.ts'

/** Higher scores share the last bar. A threshold there leaves nothing out. */
const axisEnd = 10
const barWidth = 0.25
const barCount = axisEnd / barWidth

interface Props {
  readonly scores: readonly number[]
  readonly threshold: number
  readonly onChange: (threshold: number) => void
}

/** Heights are square roots, so that one utterance still shows beside a thousand. */
export function Histogram({ scores, threshold, onChange }: Props): ReactNode {
  const counts = Array<number>(barCount).fill(0)
  for (const score of scores) counts[Math.max(0, Math.min(barCount - 1, Math.ceil(score / barWidth) - 1))]++
  const tallest = Math.max(...counts)
  return (
    <Slider
      className="histogram"
      aria-label="Threshold"
      maxValue={axisEnd}
      step={barWidth}
      value={Math.min(threshold, axisEnd)}
      onChange={(value) => onChange(value < axisEnd ? value : Infinity)}
    >
      <SliderTrack className="bars" data-testid="histogram">
        {counts.map((count, bar) => (
          <i
            key={bar}
            className={bar * barWidth >= threshold ? 'over' : undefined}
            title={countOf(count, 'utterance')}
            style={{ height: count > 0 ? `max(3px, ${100 * Math.sqrt(count / tallest)}%)` : 0 }}
          />
        ))}
        <SliderThumb className="threshold">
          <span>{Number.isFinite(threshold) ? threshold : 'none'}</span>
        </SliderThumb>
      </SliderTrack>
      <div className="score-axis" aria-hidden>
        {Array.from({ length: axisEnd + 1 }, (_, score) => (
          <span key={score}>{score === axisEnd ? `${score}+` : score}</span>
        ))}
      </div>
    </Slider>
  )
}
