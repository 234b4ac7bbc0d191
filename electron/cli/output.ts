import type { OutputOptions } from './options.ts'

/** Prints a command's result on stdout: as JSON under `--json`, otherwise as `describe` words it. */
export function printResult<Result>(
  options: OutputOptions,
  result: Result,
  describe: (result: Result) => string,
): void {
  console.log(options.json ? JSON.stringify(result) : describe(result))
}

/** Warnings go to stderr, so that stdout stays one document. */
export function warn(message: string): void {
  console.error(message)
}

/** Lays rows out in aligned columns under a header. */
export function formatTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = header.map((title, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), title.length),
  )
  const formatRow = (row: readonly string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd()
  return [header, ...rows].map(formatRow).join('\n')
}
