# Ablation: graph convolution in place of graph attention.
extends: paper
model:
  graph: gcn
