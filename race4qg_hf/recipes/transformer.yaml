# Baseline (Lopez et al. 2021): GPT-2, fine-tuned on the passage with its tagged words in brackets, then the question.
extends: paper
family: gpt2
halve_from_epoch: null
training:  # the paper's SGD is for models that start from nothing
  bf16: auto
  optim: adamw_torch_fused
  optim_args: null
  max_grad_norm: 1.0
  num_train_epochs: 3
  learning_rate: 1e-4
  warmup_steps: 100
  per_device_train_batch_size: 32
