# The paper's model and data, shrunk to a few minutes on one CPU core: the `small` scale of `race4qg reproduce`.
family: ao-gat
vectors: sentence-transformers/all-MiniLM-L6-v2
tag_words: 22000
tag_dimensions: 64
tag_threshold: 0.75
model:
  vocab_size: 8000
  decoder_vocab_size: 1500
  embedding_size: 96
  tag_size: 16
  graph_head_size: 8
  hidden_size: 128
  decoder_size: 128
  share_output_embeddings: true
  dropout: 0.1
processor:
  window: 64
generation:
  num_beams: 3
  max_length: 32
training:
  bf16: auto
  max_steps: 1200
  learning_rate: 0.008
  warmup_steps: 30
  weight_decay: 0.05
  adam_beta2: 0.98
  per_device_train_batch_size: 128
  per_device_eval_batch_size: 128
  logging_steps: 50
  save_steps: 200
