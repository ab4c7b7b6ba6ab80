# Baseline (Jia et al. 2021): graph convolution over the tagged sentences' trees, a key-sentence tag, BiLSTM, padded fusion.
extends: paper
model:
  cell: lstm
  graph: gcn
  answer_fusion: padded
processor:
  tag_key_sentence: true
  tagged_trees_only: true
