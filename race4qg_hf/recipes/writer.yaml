# The bundled writer. Any larger T5 works as the backbone.
family: writer
backbone: google/flan-t5-base
half_precision: true
lora:
  r: 16
  lora_alpha: 32
  target_modules: [q, k, v, o, wi, wi_0, wi_1, wo]
training:
  bf16: auto
  num_train_epochs: 1
  learning_rate: 0.001
  lr_scheduler_type: linear
  warmup_steps: 80
  adam_beta2: 0.98
  per_device_train_batch_size: 128
  per_device_eval_batch_size: 64
  logging_steps: 50
  eval_strategy: steps
  eval_steps: 1000
  save_steps: 500
