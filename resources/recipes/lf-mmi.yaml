name: lf-mmi
description: From recordings, transcripts and a lexicon to the most accurate recogniser, with lattice-free MMI.
# Give corpus.train and lexicon and, to measure word errors, dev and lm.
corpus: {}
products: bfloat16
features:
  bins: 40
  normalizeVariance: false
  speeds: [0.9, 1, 1.1]
  specAugment: { frequencyWidth: 8, timeWidth: 15, coloring: 0.25 }
hmm: { alignWith: gaussians }
model: &network { kind: tdnnf, dropout: 0.1 }
# Cross entropy is the quicker start for the hidden layers, which lattice-free MMI then takes over.
stages:
  - name: cross-entropy
    criterion: { kind: cross-entropy }
    epochs: 1
    model: { <<: *network, fullRate: true }
    minibatch: &minibatch { mode: utterances, frames: 6000 }
    optimizer:
      &muon { kind: muon, rate: 0.003, beta2: 0.99, weightDecay: 0.15, warmupSteps: 100, decay: cosine }
  - name: lf-mmi
    criterion: { kind: lf-mmi }
    epochs: 5
    minibatch: *minibatch
    optimizer: *muon
