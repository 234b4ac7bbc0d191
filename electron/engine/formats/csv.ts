// CSV, quoted as RFC 4180 has it, and safe to open in a spreadsheet.

export type CsvValue = string | number | boolean | null | undefined

function formatCell(value: CsvValue): string {
  if (typeof value !== 'string') return String(value ?? '')
  // A leading apostrophe stops a spreadsheet from running the text as a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value
  return /[",;\r\n\t]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

/** One line, with its ending. Pass numbers as numbers: as text, a negative one would be defused. */
export function formatCsvRow(values: readonly CsvValue[]): string {
  return `${values.map(formatCell).join(',')}\n`
}
