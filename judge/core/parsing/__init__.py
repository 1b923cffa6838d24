"""Reading bytes, JSON, schemas and saved conversations, with errors that name the place."""
