import { type Command, InvalidArgumentError, Option } from 'commander'
import { type DeviceChoice, deviceChoices } from '../engine/schema/device.ts'
import { type TimeUnit, timeUnits } from '../engine/schema/text-forms.ts'

/** Adds one command to the program. */
export type AddCommand = (program: Command) => void

export interface OutputOptions {
  readonly json?: boolean
}

export interface ComputeOptions extends OutputOptions {
  readonly device?: DeviceChoice
  readonly threads?: number
}

/** A parser for a flag's value: a finite number that passes `rule`. */
function numberThat(rule: (value: number) => boolean, expected: string): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text)
    if (!Number.isFinite(value) || !rule(value)) throw new InvalidArgumentError(`Expected ${expected}.`)
    return value
  }
}

export const anyNumber = numberThat(() => true, 'a number')
export const notNegative = numberThat((value) => value >= 0, 'a number, 0 or more')
export const positiveNumber = numberThat((value) => value > 0, 'a number above 0')
export const integer = numberThat(Number.isInteger, 'a whole number')

export function integerFrom(least: number): (text: string) => number {
  return numberThat((value) => Number.isInteger(value) && value >= least, `a whole number, ${least} or more`)
}

/** Adds a command that takes `--json`. */
export function addCommand(parent: Command, name: string, description: string): Command {
  return parent.command(name).description(description).option('--json', 'print one JSON document')
}

/** Adds a command that takes `--json`, `--device` and `--threads`. */
export function addComputeCommand(parent: Command, name: string, description: string): Command {
  return addCommand(parent, name, description)
    .addOption(new Option('--device <kind>', 'where to compute').choices(deviceChoices))
    .option('--threads <count>', 'CPU threads (default: one a core)', integerFrom(1))
}

export interface TimeFlags {
  readonly timeUnit?: TimeUnit
  readonly sampleRate?: number
}

export function addTimeFlags(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--time-unit <unit>',
        'label files: what their times count (default: told from them)',
      ).choices(timeUnits),
    )
    .option(
      '--sample-rate <hertz>',
      'label files: the rate, if times count samples (default: 16000)',
      integerFrom(1),
    )
}

export function settingsOption(): Option {
  return new Option('--set <key=value...>', 'change a key of the job; may be repeated').default([], 'none')
}

export function trustModuleOption(): Option {
  return new Option('--trust-module <path>', 'let this model module run: it is code, and never runs unasked')
}
