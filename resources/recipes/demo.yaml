name: demo
description: Learns to spell ten minutes of telephone prompts with CTC. Needs no download.
corpus:
  train: ../demo/train
  dev: ../demo/dev
features: { sampleRate: 8000 }
model: { kind: tdnn, layers: 4, width: 192, subsampling: 2, dropout: 0.1 }
stages:
  - name: ctc
    criterion: { kind: ctc }
    epochs: 20
    minibatch: { mode: utterances, utterances: 4 }
    optimizer: { kind: adam, rate: 0.002, warmupSteps: 50, decay: cosine, clip: 1 }
