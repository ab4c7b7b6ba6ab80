# Ablation: LSTMs and graph convolution.
extends: paper
model:
  cell: lstm
  graph: gcn
