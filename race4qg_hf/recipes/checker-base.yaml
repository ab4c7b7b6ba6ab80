# The bundled checker-base, which needs no download besides the writer's backbone.
extends: checker
model:
  text_encoder: google/flan-t5-base
