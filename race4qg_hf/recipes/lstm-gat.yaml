# Ablation: LSTMs in place of GRUs.
extends: paper
model:
  cell: lstm
