"""One runner for a grid of tasks. An app subclasses `Batch`, `Task`, `TaskWork` and `BatchAdmin`."""
