name: hybrid
description: From recordings, transcripts and a lexicon to a sequence-trained recogniser, with its own alignments and lattices.
# Give corpus.train and lexicon and, to measure word errors, dev and lm.
corpus: {}
features:
  bins: 24
  normalizeVariance: false
  speeds: [0.9, 1, 1.1]
  specAugment: { frequencyWidth: 4, coloring: 0.15 }
model:
  kind: tdnn
  layers: 5
  width: 256
  offsets: [[-2, -1, 0, 1, 2, 3, 4], [-1, 0, 1]]
  dilations: [1, 1, 2]
  subsampling: 3
  fullRate: true
  dropout: 0.1
# The corpus is aligned anew before each stage: by the fast start's Gaussians for the first, and then by the stage before.
stages:
  - name: flat-start
    criterion: { kind: cross-entropy }
    epochs: 4
    minibatch: &minibatch { mode: utterances, frames: 1800 }
    optimizer:
      &adam { kind: adam, rate: 0.002, beta2: 0.99, weightDecay: 0.05, warmupSteps: 100, decay: cosine }
  - name: cross-entropy
    criterion: { kind: cross-entropy }
    epochs: 12
    minibatch: *minibatch
    optimizer: *adam
  - name: mmi
    criterion: { kind: mmi, amf: 8, lmf: 8, smoothing: 0.9, repeatScores: false }
    epochs: 2
    minibatch: *minibatch
    optimizer: { kind: adam, rate: 0.0001, beta2: 0.99, warmupSteps: 100, decay: cosine }
