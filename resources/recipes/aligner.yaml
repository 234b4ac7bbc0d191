name: aligner
description: From recordings, transcripts and a lexicon to a small model that places phone boundaries well, for align and pack.
# Give corpus.train and lexicon.
corpus: {}
features:
  bins: 32
  normalizeVariance: false
  augment: { copies: 2, noise: 0.7, telephone: 0.4 }
  specAugment: { frequencyWidth: 4, timeMasksPerSecond: 0, coloring: 0.3 }
hmm: { maxStates: 300 }
# Every frame gets a score of its own, from 110 ms on each side.
model: { kind: tdnn, layers: 5, width: 160, dilations: [1, 1, 2, 3, 3] }
# The network learns the Gaussians' alignment of the clean recordings. Realigning with it would let boundaries drift.
stages:
  - name: cross-entropy
    criterion: { kind: cross-entropy }
    epochs: 2
    minibatch: { mode: utterances, frames: 4000 }
    optimizer: { kind: muon, rate: 0.002, beta2: 0.99, weightDecay: 0.05, warmupSteps: 50, decay: cosine }
