# The bundled English parser. Each block holds options of the Stanza trainer of that name.
family: parser
treebank: null  # a folder with UD English-EWT's {train,dev,test} CoNLL-U files, plain or gzipped
tokenizer:
  emb_dim: 16
  hidden_dim: 32
  lr0: 0.006
  batch_size: 16
  max_seqlen: 200
  steps: 3000
  eval_steps: 300
  anneal: 0.5
  anneal_after: 1200
  dropout: 0.1
  unit_dropout: 0.05
  feat_unit_dropout: 0.05
tagger:
  no_pretrain: true
  share_hid: true
  word_emb_dim: 48
  word_cutoff: 2
  word_dropout: 0.15
  char_emb_dim: 24
  char_hidden_dim: 64
  transformed_dim: 48
  hidden_dim: 80
  num_layers: 1
  deep_biaff_hidden_dim: 96
  dropout: 0.25
  lr: 0.005
  batch_size: 64
  max_steps: 2000
  eval_interval: 250
  fix_eval_interval: true
parser:
  no_pretrain: true
  no_char: true
  no_ufeats: true
  no_linearization: true
  no_distance: true
  word_emb_dim: 48
  word_cutoff: 2
  word_dropout: 0.15
  tag_emb_dim: 32
  hidden_dim: 112
  num_layers: 2
  deep_biaff_hidden_dim: 64
  dropout: 0.2
  optim: adam
  lr: 0.003
  beta2: 0.95
  weight_decay: 0
  batch_size: 1000
  max_steps: 5000
  eval_interval: 250
  second_optim_start_step: 4000
  second_lr: 0.0005
