# The bundled writer's second stage, after recipe `writer`: it learns to stay close to a sentence's words.
# That costs its other tasks, even with a little of the first stage again, so the change is kept apart for drafting.
extends: writer
start_from: runs/writer
plain_items: true
drafting_rank: 2
one_in: 250
tasks: [ask, write, distract, guess]
training:
  learning_rate: 0.0005
  warmup_steps: 20
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 16
  logging_steps: 20
  save_steps: 60
