"""Train and score the rows of the AO-GAT paper's tables under one protocol."""
