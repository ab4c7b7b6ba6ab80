# The bundled writer's second stage, after recipe `writer`: it learns to stay close to a sentence's words.
# A little of the first stage comes again, so that the other tasks are not forgotten.
extends: writer
start_from: runs/writer
plain_items: true
one_in: 250
tasks: [ask, write, distract, guess]
training:
  learning_rate: 0.0005
  warmup_steps: 20
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 16
  logging_steps: 20
  save_steps: 60
