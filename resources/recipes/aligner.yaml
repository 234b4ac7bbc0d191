name: aligner
description: From recordings, transcripts and a lexicon to a small model that places phone boundaries well, for align and pack.
# Give corpus.train and lexicon.
corpus: {}
features:
  bins: 40
  normalizeVariance: false
  speeds: [0.9, 1, 1.1]
  augment: { copies: 3 }
  specAugment: { frequencyWidth: 5, timeMasksPerSecond: 0, coloring: 0.3 }
hmm: { maxStates: 600 }
# Every frame gets a score of its own, from no more than 130 ms on each side.
model: { kind: tdnn, layers: 6, width: 256, dilations: [1, 1, 2, 2, 3, 3], dropout: 0.1 }
# The network learns the Gaussians' alignment of the clean recordings. Realigning with it would let boundaries drift.
stages:
  - name: cross-entropy
    criterion: { kind: cross-entropy }
    epochs: 6
    minibatch: { mode: utterances, frames: 6000 }
    optimizer: { kind: adam, rate: 0.002, beta2: 0.99, weightDecay: 0.05, warmupSteps: 200, decay: cosine }
