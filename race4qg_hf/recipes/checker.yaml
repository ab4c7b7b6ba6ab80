# The bundled checker. Preparing takes the time: the encoder reads every labelled draft once.
family: checker
model:
  text_encoder: google/flan-t5-large
training:
  num_train_epochs: 100
  learning_rate: 0.005  # the biases start at zero and have far to go
  lr_scheduler_type: linear
  max_grad_norm: 0.0
  per_device_train_batch_size: 256
  per_device_eval_batch_size: 256
  logging_steps: 100
  save_strategy: no
