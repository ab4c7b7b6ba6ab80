# The bundled writer's second stage, after recipe `writer`: it learns to draft plain items that stay close to the text.
# That costs its other tasks, even with a little of the first stage again, so it goes into an adapter of its own.
extends: writer
start_from: runs/writer
plain_items: true
drafting_rank: 2
score: false
training:
  learning_rate: 0.0008
  warmup_steps: 15
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 16
  logging_steps: 20
  save_steps: 60
