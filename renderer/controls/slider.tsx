import type { ReactNode } from 'react'
import {
  Label,
  Slider as AriaSlider,
  type SliderProps,
  SliderThumb,
  SliderTrack,
} from 'react-aria-components'

interface Props extends Pick<SliderProps<number>, 'minValue' | 'maxValue' | 'step' | 'value' | 'onChange'> {
  readonly label: string
  /** The value in words. */
  readonly reading?: string
}

export function Slider({ label, reading, ...props }: Props): ReactNode {
  return (
    <AriaSlider className="slider" {...props}>
      <Label>{label}</Label>
      <SliderTrack className="slider-track">
        {({ state }) => (
          <>
            <span className="slider-fill" style={{ width: `${100 * state.getThumbPercent(0)}%` }} />
            <SliderThumb className="slider-thumb" />
          </>
        )}
      </SliderTrack>
      {reading && <output className="number">{reading}</output>}
    </AriaSlider>
  )
}
