# Baseline: a BiLSTM over words and answer tags, with attention and summed copying.
extends: paper
model:
  cell: lstm
  graph: none
  self_attention: false
  answer_fusion: none
  copying: summed
