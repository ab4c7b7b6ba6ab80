# Baseline (Zhang and Bansal 2019), with a BERT's frozen features in place of ELMo's: BiLSTM, gated self-attention, copying.
extends: paper
model:
  cell: lstm
  graph: none
  answer_fusion: none
  copying: summed
processor:
  feature_encoder: sentence-transformers/all-MiniLM-L6-v2
