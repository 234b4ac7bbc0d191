import { parse } from 'yaml'

/** The library would print Node warnings, as for an unfilled `{{name}}`. What is wrong is for the schemas to say. */
export const withoutWarnings = { logLevel: 'error' } as const

export const parseYaml = (text: string): unknown => parse(text, withoutWarnings)
