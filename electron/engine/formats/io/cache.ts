import path from 'node:path'
import envPaths from 'env-paths'

/** Where things of one kind are kept between runs. It may not exist yet, and the user may empty it at any time. */
export function cacheFolder(kind: string): string {
  return path.resolve(process.env.LATTICEWORK_CACHE || envPaths('latticework', { suffix: '' }).cache, kind)
}
