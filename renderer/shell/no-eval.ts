// zod probes for `eval` as it builds a schema, which the content security policy reports. Import this first.
import { z } from 'zod'

z.config({ jitless: true })
