name: lf-mmi
description: From recordings, transcripts and a lexicon to the most accurate recogniser, with lattice-free MMI.
# Give corpus.train and lexicon and, to measure word errors, dev and lm.
corpus: {}
products: bfloat16
features:
  bins: 40
  normalizeVariance: false
  speeds: [0.9, 1, 1.1]
  specAugment: { frequencyWidth: 6, coloring: 0.15 }
model: &network
  kind: tdnnf
stages:
  - name: cross-entropy
    criterion: { kind: cross-entropy }
    epochs: 1
    model: { <<: *network, fullRate: true }
    minibatch: &minibatch { mode: utterances, frames: 6000 }
    optimizer:
      &muon { kind: muon, rate: 0.002, beta2: 0.99, weightDecay: 0.1, warmupSteps: 100, decay: cosine }
  - name: lf-mmi
    criterion: { kind: lf-mmi }
    epochs: 6
    minibatch: *minibatch
    optimizer: *muon
