name: htk-mmi
description: Cross entropy, then lattice MMI, on HTK features with state labels, HMMs and denominator lattices.
# Give corpus.features, labels, states, tying, transitions and lattices.
corpus: {}
reader:
  context: [5, 5]
model: { kind: dnn, layers: 3, width: 512, activation: sigmoid }
stages:
  - name: cross-entropy
    criterion: { kind: cross-entropy }
    epochs: 4
    minibatch: { mode: frames, frames: 256 }
    optimizer: { kind: sgd, rate: 0.008, momentum: 0, decay: halving }
  - name: mmi
    criterion: { kind: mmi }
    epochs: 3
    minibatch: { mode: utterances, utterances: 4 }
    optimizer: { kind: sgd, rate: 0.0001, momentum: 0.9 }
