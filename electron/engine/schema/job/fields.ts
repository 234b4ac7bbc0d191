// Building blocks of the job schema. Descriptions become the form's help text and the job reference.
import { z } from 'zod'

export type PathKind = 'file' | 'folder' | 'file-or-folder'

/** A path. The `path` mark makes the form offer a picker and the job loader resolve it. */
export function pathField(kind: PathKind, description: string): z.ZodString {
  return z.string().min(1, 'Choose a path').meta({ description, path: kind })
}

/** Expands CNTK's `0.8:3.2*2:0.08` to one value an epoch. Other text is left for the schema to refuse. */
function expandSchedule(value: unknown): unknown {
  if (typeof value === 'number') return [value]
  if (typeof value !== 'string') return value
  return value.split(':').flatMap((part) => {
    const match = /^\s*([^*\s]+)\s*(?:\*\s*(\d{1,4})\s*)?$/.exec(part)
    const number = Number(match?.[1])
    return Number.isNaN(number) ? [part] : Array<unknown>(Number(match?.[2] ?? 1)).fill(number)
  })
}

/** One value an epoch; the last holds for ever. */
export type Schedule = readonly number[]

/** A number, a list of numbers, or text such as `0.8:3.2*2:0.08`. */
export function scheduleOf(value: z.ZodNumber): z.ZodType<number[], number | number[] | string> {
  return z
    .preprocess<unknown, z.ZodArray<z.ZodNumber>, number | number[] | string>(
      expandSchedule,
      z.array(value).min(1),
    )
    .meta({ schedule: true })
}

/** `epoch` counts from 1. */
export function valueInEpoch(schedule: Schedule, epoch: number): number {
  return schedule[Math.min(epoch, schedule.length) - 1]
}
