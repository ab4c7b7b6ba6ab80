# Ablation: no graph.
extends: paper
model:
  graph: none
