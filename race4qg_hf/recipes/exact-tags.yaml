# The full model with only exact matches tagged, since no cosine passes 2.
extends: paper
tag_threshold: 2
