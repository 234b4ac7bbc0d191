// Kaldi's binary forms, spelt out apart from the code under test.
import { bytes, float32, float64, int32, int64, uint16 } from './files.ts'

export const sized = (...values) => values.map((value) => bytes('\x04', int32(value)))

/** A binary archive of `[key, values]` pairs. */
export const intVectorArchive = (vectors) =>
  bytes(
    vectors.map(([key, values]) => [`${key} \0B`, [values.length, ...values].map((value) => sized(value))]),
  )

/** Each is the matrix [[0, 255], [64, 192]]. */
export const kaldiMatrices = {
  float: bytes('\0BFM ', sized(2, 2), float32(0, 255, 64, 192)),
  double: bytes('\0BDM ', sized(2, 2), float64(0, 255, 64, 192)),
  cm: bytes(
    '\0BCM ',
    float32(0, 65535),
    int32(2, 2),
    uint16(0, 64, 100, 200, 0, 1, 192, 255),
    '\x00\x40\xff\xc0',
  ),
  cm2: bytes('\0BCM2 ', float32(0, 65535), int32(2, 2), uint16(0, 255, 64, 192)),
  cm3: bytes('\0BCM3 ', float32(0, 255), int32(2, 2), '\x00\xff\x40\xc0'),
  text: bytes(' [\n  0 255 \n  64 192 ]\n'),
}
export const mixedArchive = bytes(Object.entries(kaldiMatrices).map(([key, object]) => [`${key} `, object]))

const fstHeader = (arcType, start, states) =>
  bytes(
    '\xd6\xfd\xb2\x7e',
    int32(6),
    'vector',
    int32(arcType.length),
    arcType,
    int32(2, 0),
    int64(0, start, states, 0),
  )
const compactWeight = (graph, acoustic, ...ids) => bytes(float32(graph, acoustic), int32(ids.length, ...ids))
const notFinal = float32(Infinity, Infinity)

/** Starts at state 1, goes to 0 by two arcs of two frames, and has one more frame in its final weight. */
export const compactLattice = bytes(
  fstHeader('compactlattice44', 1, 2),
  [compactWeight(0.5, 0, 5), int64(0)],
  [notFinal, int32(0), int64(2)],
  [int32(7, 7), compactWeight(1, 10, 2, 1), int32(0)],
  [int32(8, 8), compactWeight(2, 20, 4, 3), int32(0)],
)
export const compactLatticeText = '\n1\t0\t7\t1,10,2_1\n1\t0\t8\t2,20,4_3\n0\t0.5,0,5\n\n'

export const plainLattice = bytes(
  fstHeader('lattice4', 0, 3),
  [notFinal, int64(1), int32(2, 7), float32(1, 10), int32(1)],
  [notFinal, int64(1), int32(0, 0), float32(0, 0), int32(2)],
  [float32(0, 0), int64(0)],
)
export const plainLatticeText = '\n0\t1\t2\t7\t1,10\n1\t2\t0\t0\n2\n\n'

/** A chain model: one phone with one state, whose self-loop has a pdf of its own. */
export const chainModel = bytes(
  '\0B<TransitionModel> <Topology> ',
  [sized(1), int32(1), sized(2), int32(-1, 0), sized(-1, 1, 2)],
  [sized(0, 1, 2, 0), '\x04', float32(0.5), sized(1), '\x04', float32(0.5), sized(-1, -1, 0)],
  ['</Topology> <Tuples> ', sized(1, 1, 0, 0, 1), '</Tuples> <LogProbs> FV ', sized(3), float32(0, -0.5, -1)],
  '</LogProbs> </TransitionModel> ',
)
export const chainModelText = `<TransitionModel>
<Topology>
<TopologyEntry>
<ForPhones>
1
</ForPhones>
<State> 0 <ForwardPdfClass> 0 <SelfLoopPdfClass> 1 <Transition> 0 0.5 <Transition> 1 0.5 </State>
<State> 1 </State>
</TopologyEntry>
</Topology>
<Tuples> 1
1 0 0 1
</Tuples>
<LogProbs>
 [ 0 -0.5 -1 ]
</LogProbs>
</TransitionModel>
`
