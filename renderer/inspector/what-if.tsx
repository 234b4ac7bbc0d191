import type { ReactNode } from 'react'
import type { CriterionConfig, WhatIf } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { Slider } from '../controls/slider.tsx'
import { formatTick } from '../drawing/format.ts'

type Setting = keyof WhatIf

const ranges: Record<Setting, { label: string; least: number; most: number; step: number }> = {
  amf: { label: 'amf', least: 1, most: 40, step: 0.5 },
  lmf: { label: 'lmf', least: 0, most: 40, step: 0.5 },
  wp: { label: 'Word penalty', least: -50, most: 50, step: 1 },
  boost: { label: 'Boost', least: 0, most: 1, step: 0.01 },
  delay: { label: 'Delay', least: 0, most: 50, step: 1 },
}

/** The settings of a criterion that can be tried, with the values that it trains with. */
export function settingsOf(
  criterion: CriterionConfig,
  hasFrameLabels: boolean,
): [Setting, number | undefined][] {
  if (criterion.kind === 'ctc') return hasFrameLabels ? [['delay', criterion.delay]] : []
  if (!('amf' in criterion)) return []
  const { amf, lmf, wp } = criterion
  return Object.entries({ amf, lmf, wp, boost: 'boost' in criterion ? criterion.boost : 0 }) as [
    Setting,
    number,
  ][]
}

interface Props {
  readonly settings: readonly [Setting, number | undefined][]
  readonly value: WhatIf | undefined
  readonly onChange: (value: WhatIf | undefined) => void
}

export function WhatIfBar({ settings, value, onChange }: Props): ReactNode {
  return (
    <div className="toolbar what-if" role="group" aria-label="What if">
      {settings.map(([setting, trained]) => {
        const { label, least, most, step } = ranges[setting]
        const tried = value?.[setting] ?? trained
        return (
          <Slider
            key={setting}
            label={label}
            minValue={Math.min(least, trained ?? least)}
            maxValue={Math.max(most, trained ?? most)}
            step={step}
            value={tried ?? most}
            reading={tried === undefined ? 'none' : formatTick(tried)}
            onChange={(number) => onChange({ ...value, [setting]: number })}
          />
        )
      })}
      <Button look="quiet" isDisabled={!value} onPress={() => onChange(undefined)}>
        Reset
      </Button>
    </div>
  )
}
