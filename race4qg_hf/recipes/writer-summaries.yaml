# The bundled writer's last stage, after `writer-plain`: its drafting adapter learns to sum up paragraphs and stories.
extends: writer-plain
start_from: runs/writer-plain
summary_items: true
training:
  learning_rate: 0.0006
