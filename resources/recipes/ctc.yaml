name: ctc
description: CTC on recordings and transcripts, over phones if there is a lexicon and over characters if not.
# Give corpus.train and, if you have them, dev, lexicon and lm.
corpus: {}
features:
  bins: 24
  normalizeVariance: false
  speeds: [0.9, 1, 1.1]
  specAugment: { frequencyWidth: 4, coloring: 0.15 }
model:
  kind: tdnn
  layers: 6
  width: 192
  offsets: [[-2, -1, 0, 1, 2, 3, 4], [-1, 0, 1]]
  dilations: [1, 1, 1, 2]
  subsampling: 3
  dropout: 0.1
stages:
  - name: ctc
    criterion: { kind: ctc }
    epochs: 30
    minibatch: { mode: utterances, frames: 1800 }
    optimizer:
      { kind: adam, rate: 0.002, beta2: 0.99, weightDecay: 0.05, warmupSteps: 200, decay: cosine, clip: 1 }
