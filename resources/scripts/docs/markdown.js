/** @param {unknown} text */
export const code = (text) => `\`${text}\``

/** Help text as prose: a capital first, and nothing taken for markup. @param {string} text */
export const prose = (text) => (text.charAt(0).toUpperCase() + text.slice(1)).replace(/[<*_]/g, '\\$&')

/** Columns with nothing in them are left out. @param {string[]} header @param {string[][]} rows */
export function table(header, rows) {
  if (rows.length === 0) return ''
  const isUsed = header.map((_, column) => rows.some((row) => row[column]))
  return [header, header.map(() => '-'), ...rows]
    .map((row) => row.filter((_, column) => isUsed[column]).map((cell) => cell.replaceAll('|', '\\|')))
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n')
}

/** @param {string[]} blocks */
export const paragraphs = (...blocks) => blocks.filter(Boolean).join('\n\n')
