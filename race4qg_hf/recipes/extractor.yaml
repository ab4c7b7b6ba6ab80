# The bundled extractor: the paper's method with priors inside its attention.
extends: extractor-pure
model:
  prior_weights:
    cosine: 4
    votes: 8
    coverage: 6
    answer_coverage: 4
    answer_overlap: 2
  prior_pull: 1
