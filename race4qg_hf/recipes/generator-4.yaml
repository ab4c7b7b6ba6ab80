# The sentences-to-question Transformer as its paper describes it: experiment A.
family: generator
model:
  vocab_size: 28379
  d_model: 512
  encoder_layers: 4
  decoder_layers: 4
  encoder_attention_heads: 8
  decoder_attention_heads: 8
  dropout: 0.1
  # The rest is not in the paper, and follows the original Transformer.
  encoder_ffn_dim: 2048
  decoder_ffn_dim: 2048
  activation_function: relu
  scale_embedding: true
generation:
  num_beams: 4
training:
  learning_rate: 0.0001
  lr_scheduler_type: constant
  num_train_epochs: 40
  per_device_train_batch_size: 64
  per_device_eval_batch_size: 64
  logging_steps: 200
  eval_strategy: epoch
  save_strategy: epoch
