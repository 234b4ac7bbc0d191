// A namespace, since names such as `exp`, `slice` and `Value` say too little beside the rest of the library.
export * as graph from './library.ts'
