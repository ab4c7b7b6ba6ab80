# The bundled ao-gat.
family: ao-gat
vectors: sentence-transformers/all-MiniLM-L6-v2
tag_words: 22000
tag_dimensions: 64
tag_threshold: 0.75
cloze_rows: true
converted_rows: true
kind_rate: 0.7
half_precision: true
model:
  vocab_size: 12000
  decoder_vocab_size: 5000
  embedding_size: 160
  graph_head_size: 16
  hidden_size: 384
  decoder_size: 384
  share_output_embeddings: true
  dropout: 0.25
  label_smoothing: 0.05
  init_range: 0.06
processor:
  window: 160
  tag_key_sentence: true
generation:
  num_beams: 10
  max_length: 32
  no_repeat_ngram_size: 2
training:
  bf16: auto
  num_train_epochs: 13.59  # 2,800 steps
  learning_rate: 0.003
  lr_scheduler_type: cosine
  warmup_steps: 100
  weight_decay: 0.05
  adam_beta2: 0.98
  per_device_train_batch_size: 512
  per_device_eval_batch_size: 256
  logging_steps: 50
  eval_strategy: steps
  eval_steps: 200
  save_steps: 200
  load_best_model_at_end: true
