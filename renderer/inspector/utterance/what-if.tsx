import type { ReactNode } from 'react'
import type { Dial, DialValues } from '../../../electron/protocol/index.ts'
import { Button } from '../../controls/buttons.tsx'
import { Slider } from '../../controls/slider.tsx'
import { formatTick } from '../../drawing/format.ts'

interface Props {
  readonly dials: readonly Dial[]
  readonly values: DialValues | undefined
  readonly onChange: (values: DialValues | undefined) => void
}

export function WhatIfBar({ dials, values, onChange }: Props): ReactNode {
  return (
    <div className="toolbar what-if" role="group" aria-label="What if">
      {dials.map(({ key, label, least, most, step, trained }) => {
        const tried = values?.[key] ?? trained
        return (
          <Slider
            key={key}
            label={label}
            minValue={Math.min(least, trained ?? least)}
            maxValue={Math.max(most, trained ?? most)}
            step={step}
            value={tried ?? most}
            reading={tried === undefined ? 'none' : formatTick(tried)}
            onChange={(value) => onChange({ ...values, [key]: value })}
          />
        )
      })}
      <Button look="quiet" isDisabled={!values} onPress={() => onChange(undefined)}>
        Reset
      </Button>
    </div>
  )
}
