# The evidence extractor as its paper describes it. ExtractorConfig's defaults are the paper's sizes.
family: extractor
model:
  sentence_encoder: google-bert/bert-base-uncased
training:
  learning_rate: 0.0001
  lr_scheduler_type: constant
  num_train_epochs: 40  # the epochs and the batch size are not in the paper; these are its generator's
  per_device_train_batch_size: 64
  per_device_eval_batch_size: 64
  logging_steps: 200
  eval_strategy: epoch
  save_strategy: epoch
  load_best_model_at_end: true
