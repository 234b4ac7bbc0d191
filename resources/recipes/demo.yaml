name: demo
description: Learns nine minutes of telephone prompts with CTC, then with MMI on lattices of its own. Needs no download.
corpus:
  train: .../../demo/train
  dev: .../../demo/dev
  lexicon: .../../demo/lexicon.txt
  targetUnit: characters
features: { sampleRate: 8000 }
model:
  { kind: tdnn, layers: 4, width: 160, dilations: [1, 1, 2], subsampling: 2, fullRate: true, dropout: 0.1 }
stages:
  - name: ctc
    criterion: { kind: ctc }
    model: { kind: tdnn, layers: 4, width: 160, dilations: [1, 1, 2], subsampling: 2, dropout: 0.1 }
    epochs: 20
    optimizer: { kind: adam, rate: 0.003, warmupSteps: 50, decay: cosine, clip: 1 }
  - name: cross-entropy
    criterion: { kind: cross-entropy }
    epochs: 6
    optimizer: { kind: adam, rate: 0.003, warmupSteps: 20, decay: cosine }
  - name: mmi
    criterion: { kind: mmi, amf: 8, lmf: 8, smoothing: 0.9 }
    epochs: 6
    optimizer: { kind: adam, rate: 0.0005, warmupSteps: 20, decay: cosine }
