# The full model, trained on the specific questions alone, as EQG-RACE is.
extends: paper
only_kind: specific
