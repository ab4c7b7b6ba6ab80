# The paper's experiment C.
extends: generator-4
model:
  encoder_layers: 8
  decoder_layers: 8
training:
  per_device_train_batch_size: 36
