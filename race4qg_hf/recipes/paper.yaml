# AO-GAT as its paper describes it. AoGatConfig's defaults are the paper's sizes.
family: ao-gat
vectors: hf://stanfordnlp/glove/glove.840B.300d.zip
tag_threshold: 0.5
halve_from_epoch: 9
processor:
  window: 400
generation:
  num_beams: 10
  max_length: 32
training:
  optim: sgd
  optim_args: momentum=0.8  # momentum, clipping and the epoch count are not in the paper
  max_grad_norm: 5.0
  num_train_epochs: 20
  learning_rate: 0.01
  per_device_train_batch_size: 45
  per_device_eval_batch_size: 45
  logging_steps: 50
  eval_strategy: epoch
  save_strategy: epoch
  load_best_model_at_end: true
