# The full model, as a row of the paper's tables.
extends: paper
model:
  cell: gru
  graph: gat
