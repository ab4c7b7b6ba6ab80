# Baseline (Sun et al. 2018): seq2seq with a question-word distribution, and attention that knows the distance to the answer.
extends: paper
question_words: [what, which, who, whom, whose, when, where, why, how]
model:
  cell: lstm
  graph: none
  self_attention: false
  answer_fusion: none
  copying: summed
  max_answer_distance: 20
