# The paper's experiment B.
extends: generator-4
model:
  encoder_layers: 6
  decoder_layers: 6
training:
  per_device_train_batch_size: 50
