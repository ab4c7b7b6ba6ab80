# The paper's method, with no priors, at a size that trains on a laptop.
extends: extractor-paper
half_precision: true
model:
  sentence_encoder: sentence-transformers/all-MiniLM-L6-v2
  vocab_size: 5000
  hidden_size: 128
  feed_forward_size: 256
training:
  bf16: auto
  learning_rate: 0.002
  lr_scheduler_type: linear
  warmup_steps: 100
  weight_decay: 0.05
  num_train_epochs: 2
