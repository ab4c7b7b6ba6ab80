# The GPT-2 baseline in a quarter of an hour on one CPU core, which is a small part of an epoch.
extends: small
family: gpt2
dropout: 0
validation_rows: 100
training:
  max_steps: 320
  learning_rate: 1e-4
  warmup_steps: 15
  per_device_train_batch_size: 8
  per_device_eval_batch_size: 8
  logging_steps: 20
  save_steps: 160
