import { Settings2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { Dialog, DialogTrigger, Input, Label, NumberField, Popover } from 'react-aria-components'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { Button, IconButton } from '../../controls/buttons.tsx'

const defaults = {
  topHz: 8000,
  windowMs: 5,
  rangeDb: 60,
  showsPitch: false,
  pitchFloorHz: 75,
  pitchCeilingHz: 500,
  showsFormants: false,
  formantCeilingHz: 5500,
}
type Look = typeof defaults
type KeysOf<Value> = { [Key in keyof Look]: Look[Key] extends Value ? Key : never }[keyof Look]

/** How every spectrogram is drawn. Kept between launches. */
export const useSpectrogramLook = create<Look>()(persist(() => defaults, { name: 'spectrogram' }))

export function SpectrogramSettingsButton(): ReactNode {
  const look = useSpectrogramLook()
  const number = (key: KeysOf<number>, label: string, least: number, most: number): ReactNode => (
    <NumberField
      value={look[key]}
      minValue={least}
      maxValue={most}
      formatOptions={{ useGrouping: false }}
      onChange={(value) =>
        useSpectrogramLook.setState({ [key]: Number.isNaN(value) ? defaults[key] : value })
      }
    >
      <Label>{label}</Label>
      <Input className="input number" />
    </NumberField>
  )
  const tick = (key: KeysOf<boolean>, label: string): ReactNode => (
    <label className="tick-box">
      <input
        type="checkbox"
        checked={look[key]}
        onChange={({ target }) => useSpectrogramLook.setState({ [key]: target.checked })}
      />
      {label}
    </label>
  )
  return (
    <DialogTrigger>
      <IconButton icon={Settings2} label="Spectrogram, pitch and formants" />
      <Popover className="popover" placement="bottom end">
        <Dialog className="spectrogram-settings" aria-label="Spectrogram, pitch and formants">
          {number('topHz', 'Highest frequency (Hz)', 200, 48_000)}
          {number('windowMs', 'Window (ms)', 1, 100)}
          {number('rangeDb', 'Dynamic range (dB)', 10, 150)}
          {tick('showsPitch', 'Pitch')}
          {number('pitchFloorHz', 'Floor (Hz)', 25, Math.min(1000, look.pitchCeilingHz - 25))}
          {number('pitchCeilingHz', 'Ceiling (Hz)', look.pitchFloorHz + 25, 2000)}
          {tick('showsFormants', 'Formants')}
          {number('formantCeilingHz', 'Formant ceiling (Hz)', 2000, 10_000)}
          <Button onPress={() => useSpectrogramLook.setState(defaults)}>Reset</Button>
        </Dialog>
      </Popover>
    </DialogTrigger>
  )
}
