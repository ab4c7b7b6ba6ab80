"""Read what users bring: documents, pasted text and rows."""
