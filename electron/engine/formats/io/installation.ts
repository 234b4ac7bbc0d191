import fs from 'node:fs'
import path from 'node:path'

function findPackageRoot(folder: string): string {
  if (fs.existsSync(path.join(folder, 'package.json'))) return folder
  const parent = path.dirname(folder)
  if (parent === folder) throw new Error('Latticework cannot find its own package.json.')
  return findPackageRoot(parent)
}

const packageRoot = findPackageRoot(import.meta.dirname)

/** A file that ships with the package, such as `resources/recipes`. Worker scripts are under `dist/`, even for tests. */
export function installedFile(...parts: string[]): string {
  return path.join(packageRoot, ...parts)
}

export function packageVersion(): string {
  return (JSON.parse(fs.readFileSync(installedFile('package.json'), 'utf8')) as { version: string }).version
}
