# The four-layer generator at half the width, for a few minutes on one GPU.
extends: generator-4
subwords: true
half_precision: true
model:
  vocab_size: 8000
  d_model: 256
  encoder_ffn_dim: 512
  decoder_ffn_dim: 512
  init_std: 0.04
generation:
  no_repeat_ngram_size: 3
training:
  bf16: auto
  learning_rate: 0.001
  lr_scheduler_type: cosine
  warmup_steps: 400
  weight_decay: 0.05
  adam_beta2: 0.98
  num_train_epochs: 12
  per_device_train_batch_size: 384
  per_device_eval_batch_size: 512
  logging_steps: 100
  load_best_model_at_end: true
