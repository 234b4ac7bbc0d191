export { decodeCorpus, type Recognition } from './decode-corpus.ts'
export type { ModelUse } from './model-use.ts'
