// The public library. Whatever a layer's public.ts exports keeps working in every later release.
// The types name Buffer, and a user's compiler may not look for Node's by itself.
/// <reference types="node" preserve="true" />
export { InputError } from './schema/errors.ts'
export * from './backend/public.ts'
export * from './criteria/public.ts'
export * from './features/public.ts'
export * from './formats/public.ts'
export * from './graph/public.ts'
export * from './jobs/public.ts'
export * from './networks/public.ts'
export * from './batching/public.ts'
export * from './recognition/public.ts'
export * from './stages/aligner/public.ts'
export * from './stages/models/public.ts'
