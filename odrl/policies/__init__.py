"""ODRL 2.2 documents: a typed model, its reader and writer, and plain sentences for its terms."""
